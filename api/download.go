package api

import (
	"bytes"
	"encoding/hex"
	"io"
	"net/http"
	"time"

	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/store"
)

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
		return refuse(wire.CodeEvidenceFailed, "")
	}
	var hold transfer.Hold
	defer hold.Release()
	var content []byte
	if x.r.Method != http.MethodHead && x.r.Header.Get("If-None-Match") != etag(&evidence) {
		if content, err = a.loadPDF(x, &evidence, &hold); err != nil {
			return err
		}
	}

	header := x.w.Header()
	describePDF(header, &evidence)
	header.Set("Cache-Control", "private, no-cache") // a copy is good only until the evidence is erased
	file := &fileWriter{x: x, body: hold.Writer(x.w)}
	http.ServeContent(file, x.r, "", time.Time{}, io.NewSectionReader(bytes.NewReader(content), 0, evidence.Size))
	if file.refusal != nil {
		header.Del("Content-Disposition")
		header.Del("Etag")
		header.Set("Cache-Control", "no-store")
	}
	return file.refusal
}

// loadPDF reads a completed PDF into memory, which hold then stands for.
func (a *api) loadPDF(x *exchange, evidence *store.Evidence, hold *transfer.Hold) (content []byte, err error) {
	if *hold, err = a.downloads.Reserve(x.r.Context(), evidence.ClientID, evidence.Size); err != nil {
		return nil, asCapacity(err)
	}
	content, err = a.Store.PDF(x.r.Context(), evidence.ID)
	return content, stored(err)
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
	refusal error
}

func (f *fileWriter) Header() http.Header { return f.x.w.Header() }

func (f *fileWriter) WriteHeader(status int) {
	switch status {
	case http.StatusPreconditionFailed:
		f.refusal = refuse(wire.CodePrecondition, "")
	case http.StatusRequestedRangeNotSatisfiable:
		f.refusal = refuse(wire.CodeRange, "")
	default:
		f.x.writeHeader(status)
	}
}

func (f *fileWriter) Write(p []byte) (int, error) {
	if f.refusal != nil {
		return io.Discard.Write(p)
	}
	return f.body.Write(p)
}
