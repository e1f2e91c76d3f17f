package api

import (
	"encoding/hex"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/store"
)

// Each range is a read of the store. A request for more gets the whole file, as RFC 9110 allows.
const maxRanges = 16

func (a *api) download(x *exchange, client *store.Client) error {
	evidence, err := a.Store.Evidence(x.r.Context(), client.ID, x.r.PathValue("id"))
	if err != nil {
		return stored(err)
	}
	return a.servePDF(x, &evidence)
}

func whyNoPDF(evidence *store.Evidence) error {
	switch {
	case evidence.Status == store.Pending:
		return store.ErrPending
	case evidence.Status == store.Erased:
		return store.ErrErased
	case evidence.DoesNotFit:
		return reject(wire.CodeDoesNotFit, doesNotFitDetail(evidence.Cause))
	case evidence.Status == store.Failed:
		return reject(wire.CodeEvidenceFailed, "")
	}
	return nil
}

func (a *api) servePDF(x *exchange, evidence *store.Evidence) error {
	if err := whyNoPDF(evidence); err != nil {
		return err
	}
	if strings.Count(x.r.Header.Get("Range"), ",") >= maxRanges {
		x.r.Header.Del("Range")
	}
	file := a.Store.OpenPDF(x.r.Context(), evidence)
	answer := newPDFWriter(x, evidence)
	answer.header.Set("Cache-Control", "private, no-cache") // a copy is good only until the evidence is erased
	http.ServeContent(answer, x.r, "", time.Time{}, file)
	switch answer.status {
	case http.StatusPreconditionFailed:
		return reject(wire.CodePrecondition, "")
	case http.StatusRequestedRangeNotSatisfiable:
		x.w.Header()["Content-Range"] = answer.header["Content-Range"]
		return reject(wire.CodeRange, "")
	}
	return stored(answer.finish(file.Close()))
}

// fileWriter keeps its headers back until the file's first bytes have been read, so that an error until then is
// answered as one. It also swallows the plain-text errors of http.ServeContent.
type fileWriter struct {
	x      *exchange
	header http.Header
	status int
	body   io.Writer // once the headers are sent
}

func newPDFWriter(x *exchange, evidence *store.Evidence) *fileWriter {
	return &fileWriter{x: x, header: http.Header{
		"Content-Type":        {mediaPDF},
		"Etag":                {`"` + hex.EncodeToString(evidence.SHA256) + `"`},
		"Content-Disposition": {disposition(evidence)},
	}}
}

func (w *fileWriter) Header() http.Header { return w.header }

func (w *fileWriter) WriteHeader(status int) { w.status = status }

func (w *fileWriter) Write(p []byte) (int, error) {
	if w.status >= http.StatusBadRequest {
		return len(p), nil
	}
	w.begin()
	return w.body.Write(p)
}

func (w *fileWriter) begin() {
	if w.body == nil {
		maps.Copy(w.x.w.Header(), w.header)
		w.x.writeHeader(w.status)
		w.body = transfer.Writer(w.x.w)
	}
}

// finish returns the error that ended reading, if it can still be the answer. Otherwise the body falls short of its
// Content-Length, for which net/http closes the connection, so that no caller takes it for whole.
func (w *fileWriter) finish(err error) error {
	if err != nil && w.body == nil {
		return err
	}
	w.x.outcome.Cause = err
	w.begin()
	return nil
}
