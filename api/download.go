package api

import (
	"bytes"
	"context"
	"encoding/hex"
	"io"
	"net/http"
	"time"

	"vidimus/admission"
	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/store"
)

const (
	smallPDF     = 1 << 20
	downloadWait = 20 * time.Second
)

var downloadMemory = admission.Limits{Client: 40 << 20, Total: 128 << 20}

func (a *api) download(x *exchange, client *store.Client) error {
	evidence, err := a.Store.Evidence(x.r.Context(), client.ID, x.r.PathValue("id"))
	switch {
	case err != nil:
		return stored(err)
	case evidence.Status == store.Pending:
		return store.ErrPending
	case evidence.Status == store.Erased:
		return store.ErrErased
	case evidence.Status == store.Failed:
		return reject(wire.CodeEvidenceFailed, "")
	}
	var content []byte
	if x.r.Method != http.MethodHead && x.r.Header.Get("If-None-Match") != etag(&evidence) {
		var memory *admission.Grant
		content, memory, err = a.loadPDF(x, &evidence)
		defer memory.Release()
		if err != nil {
			return err
		}
	}

	header := x.w.Header()
	describePDF(header, &evidence)
	header.Set("Cache-Control", "private, no-cache") // a copy is good only until the evidence is erased
	file := &fileWriter{x: x, body: transfer.Writer(x.w)}
	http.ServeContent(file, x.r, "", time.Time{}, io.NewSectionReader(bytes.NewReader(content), 0, evidence.Size))
	if file.problem != nil {
		header.Del("Content-Disposition")
		header.Del("Etag")
		header.Set("Cache-Control", "no-store")
	}
	return file.problem
}

// loadPDF reads a completed PDF into memory, which the grant then stands for.
func (a *api) loadPDF(x *exchange, evidence *store.Evidence) ([]byte, *admission.Grant, error) {
	ctx, cancel := context.WithTimeout(x.r.Context(), downloadWait)
	defer cancel()
	memory, err := a.downloads.Acquire(ctx, evidence.ClientID, min(evidence.Size, downloadMemory.Client-smallPDF))
	if err != nil {
		return nil, nil, err
	}
	content, err := a.Store.PDF(x.r.Context(), evidence.ID)
	return content, memory, stored(err)
}

func etag(evidence *store.Evidence) string { return `"` + hex.EncodeToString(evidence.SHA256) + `"` }

func describePDF(header http.Header, evidence *store.Evidence) {
	header["Content-Type"] = []string{mediaPDF}
	header["Etag"] = []string{etag(evidence)}
	header["Content-Disposition"] = []string{`attachment; filename="` + evidence.ID + `.pdf"`}
}

// fileWriter lets http.ServeContent answer ranges and conditions, but keeps its plain-text errors back.
type fileWriter struct {
	x       *exchange
	body    io.Writer
	problem error
}

func (f *fileWriter) Header() http.Header { return f.x.w.Header() }

func (f *fileWriter) WriteHeader(status int) {
	switch status {
	case http.StatusPreconditionFailed:
		f.problem = reject(wire.CodePrecondition, "")
	case http.StatusRequestedRangeNotSatisfiable:
		f.problem = reject(wire.CodeRange, "")
	default:
		f.x.writeHeader(status)
	}
}

func (f *fileWriter) Write(p []byte) (int, error) {
	if f.problem != nil {
		return io.Discard.Write(p)
	}
	return f.body.Write(p)
}
