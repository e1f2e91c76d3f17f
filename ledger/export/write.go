// Package export writes a period of a client's ledger as a ZIP archive, and verifies such archives offline.
package export

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"vidimus/internal/parallel"
	"vidimus/ledger"
	"vidimus/store"
)

// The beginnings of so many PDFs are read ahead, which hides a bucket's latency.
const (
	readAheadFiles = 8
	readAheadBytes = 512 << 10
)

type writer struct {
	archive  *zip.Writer
	record   *store.Store
	clientID string
	span     store.Span
	sent     []bool // whether the archive has the PDF, by the entry's place in the span
}

// Write streams the span's PDFs, then their ledger, then the statement that seal makes of it. It holds no snapshot, so
// the ledger lists what was erased meanwhile. After an error the archive has no directory.
func Write(ctx context.Context, to io.Writer, record *store.Store, client *store.Client, span store.Span,
	seal func(*ledger.Statement) ([]byte, error),
) error {
	statement := &ledger.Statement{
		Client: client.Name, Since: span.Since, Until: span.Until, First: span.First, Last: span.Last,
		Before: span.Before, After: span.After, Entries: span.Last - span.First + 1,
	}
	w := &writer{archive: newArchive(to), record: record, clientID: client.ID, span: span, sent: make([]bool, statement.Entries)}
	if err := w.writePDFs(ctx); err != nil {
		return err
	}
	if err := w.writeLedger(ctx, statement); err != nil {
		return err
	}
	sealed, err := seal(statement)
	if err != nil {
		return err
	}
	if err := w.add(ledger.StatementFile, span.Until, bytes.NewReader(sealed)); err != nil {
		return err
	}
	return w.archive.Close()
}

// newArchive does not compress, since PDFs are compressed already. It still frames each file as Deflate: readers that
// stream cannot find the end of a stored file whose size comes after it.
func newArchive(to io.Writer) *zip.Writer {
	archive := zip.NewWriter(to)
	framer, err := flate.NewWriter(nil, flate.NoCompression)
	archive.RegisterCompressor(zip.Deflate, func(file io.Writer) (io.WriteCloser, error) {
		framer.Reset(file)
		return framer, err
	})
	return archive
}

func (w *writer) create(name string, modified time.Time) (io.Writer, error) {
	return w.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified.UTC()})
}

func (w *writer) add(name string, modified time.Time, content io.Reader) error {
	file, err := w.create(name, modified)
	if err == nil {
		_, err = io.Copy(file, content)
	}
	return err
}

// entries yields the span's entries a page at a time, until ctx ends. It reports an error to fail.
func (w *writer) entries(ctx context.Context, fail func(error)) iter.Seq[*store.Evidence] {
	return func(yield func(*store.Evidence) bool) {
		for next := w.span.First; next <= w.span.Last; {
			page, err := w.record.Entries(ctx, w.clientID, next, w.span.Last)
			if err != nil || len(page) == 0 {
				fail(cmp.Or(err, errDamagedLedger))
				return
			}
			for i := range page {
				if ctx.Err() != nil || !yield(&page[i]) {
					return
				}
				next = page[i].Number + 1
			}
		}
	}
}

var errDamagedLedger = errors.New("the stored ledger does not match its chain: run 'vidimus audit'")

// openPDF is a PDF whose beginning has been read.
type openPDF struct {
	*store.Evidence
	head []byte
	rest *store.File
	err  error
}

func (w *writer) writePDFs(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	open := func(evidence *store.Evidence) openPDF {
		pdf := openPDF{Evidence: evidence, rest: w.record.OpenPDF(ctx, evidence), err: store.ErrErased}
		if evidence.Status != store.Erased {
			pdf.head = make([]byte, min(evidence.Size, readAheadBytes))
			_, pdf.err = io.ReadFull(pdf.rest, pdf.head)
		}
		return pdf
	}
	for pdf := range parallel.Map(w.entries(ctx, fail), readAheadFiles, open) { // to its end, so that each is closed
		if ctx.Err() == nil && !errors.Is(pdf.err, store.ErrErased) {
			if err := w.writePDF(pdf); err != nil {
				fail(fmt.Errorf("evidence %s: %w", pdf.ID, err))
			}
		}
		_ = pdf.rest.Close() // reading has told of any error
	}
	return context.Cause(ctx)
}

// writePDF fails if the evidence is erased after its first bytes were sent, since they cannot be taken back.
func (w *writer) writePDF(pdf openPDF) error {
	if pdf.err != nil {
		return pdf.err
	}
	var content io.Reader = bytes.NewReader(pdf.head)
	if int64(len(pdf.head)) < pdf.Size {
		content = io.MultiReader(content, pdf.rest)
	}
	w.sent[pdf.Number-w.span.First] = true
	return w.add(pdf.ID+".pdf", pdf.SignedAt, content)
}

// writeLedger completes the statement. It recomputes the chain, so that the service never vouches for a damaged record.
func (w *writer) writeLedger(ctx context.Context, statement *ledger.Statement) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	file, err := w.create(ledger.LedgerFile, w.span.Until)
	if err != nil {
		return err
	}
	digest, chain := sha256.New(), statement.Before
	lines := io.MultiWriter(file, digest)
	for evidence := range w.entries(ctx, fail) {
		entry := ledger.Entry{Number: evidence.Number, ID: evidence.ID, SignedAt: evidence.SignedAt.UTC(), Chain: evidence.Chain}
		copy(entry.SHA256[:], evidence.SHA256)
		if evidence.Status == store.Erased {
			entry.Erasure, entry.PDFIncluded = ledger.Erasure{Erased: true, At: evidence.ErasedAt}, w.sent[entry.Number-w.span.First]
			statement.AddErasure(entry.Number, entry.Erasure)
		} else {
			entry.Reference = evidence.Reference
		}
		if chain = entry.ChainAfter(chain); chain != entry.Chain {
			return errDamagedLedger
		}
		line, err := json.Marshal(&entry)
		if err != nil {
			return err
		}
		if _, err := lines.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	statement.LedgerSHA256 = ledger.Digest(digest.Sum(nil))
	return context.Cause(ctx)
}
