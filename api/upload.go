package api

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"strings"

	"vidimus/api/page"
	"vidimus/api/transfer"
	"vidimus/api/wire"
)

const (
	// Uploads are hashed as they arrive and take no memory, so the limit only has to be above any PDF issued here.
	maxUploadBytes = 1 << 30
	maxUploadParts = 2 * page.MaxFiles // with the form's other fields

	// Every file issued here ends with endMark, and each later signature or edit appends to it up to another.
	endMark      = "%%EOF\n"
	maxRevisions = 8
	// Readers look for a PDF's header in so many bytes.
	pdfHeadBytes = 1024
)

// An upload is what is learnt of a file without parsing or keeping it.
type upload struct {
	name      string
	head      []byte
	hash      hash.Hash
	revisions [][]byte // the digests of the file up to each of its last end marks
	tail      []byte   // the last bytes, in which a mark may have begun
}

func (u *upload) Write(p []byte) (int, error) {
	u.head = append(u.head, p[:min(len(p), pdfHeadBytes-len(u.head))]...)

	window := append(u.tail, p...)
	var ends []int // in p
	for end := 0; ; {
		next := bytes.Index(window[end:], []byte(endMark))
		if next < 0 {
			break
		}
		end += next + len(endMark)
		ends = append(ends, end-len(u.tail))
	}
	hashed := 0
	for _, end := range last(ends, maxRevisions) { // so a file of nothing but marks costs little more than another
		u.hash.Write(p[hashed:end])
		u.revisions, hashed = last(append(u.revisions, u.hash.Sum(nil)), maxRevisions), end
	}
	u.hash.Write(p[hashed:])
	u.tail = append(window[:0], last(window, len(endMark)-1)...)
	return len(p), nil
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// readUploads hashes each form field "file". It returns at least one.
func readUploads(x *exchange) (uploads []*upload, err error) {
	noFile := reject(wire.CodeInvalidParameter, `Choose a file to check. Each is sent as multipart/form-data, in a field "file".`)
	tooLarge := reject(wire.CodeTooLarge, fmt.Sprintf("One check takes up to %d files, and 1 GiB in all. Nothing was checked.", page.MaxFiles))
	broken := func(err, usual error) error {
		switch {
		case errors.As(err, new(*http.MaxBytesError)):
			return tooLarge
		case errors.Is(err, transfer.ErrIncomplete):
			return err
		}
		return usual
	}
	if x.r.ContentLength > maxUploadBytes {
		return nil, tooLarge
	}
	paced := *x.r
	paced.Body = http.MaxBytesReader(x.w, io.NopCloser(transfer.Reader(x.w, x.r)), maxUploadBytes)
	form, err := paced.MultipartReader()
	if err != nil {
		return nil, noFile
	}
	for range maxUploadParts {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && len(uploads) > 0: // a form that is cut short gives a wrapped EOF, and may have lost a file
			return uploads, nil
		case err != nil:
			return nil, broken(err, noFile)
		case part.FormName() == "id":
			return nil, badParameter("id", "goes in the query, as in /verify?id=…")
		case part.FormName() != "file" && part.FileName() != "": // the others' verdict would be taken for it too
			return nil, noFile
		case part.FormName() != "file":
			continue
		case len(uploads) == page.MaxFiles:
			return nil, tooLarge
		}
		file := &upload{name: strings.ToValidUTF8(fmt.Sprintf("%.255s", part.FileName()), "\uFFFD"), hash: sha256.New()}
		if _, err := io.Copy(file, part); err != nil {
			return nil, broken(err, transfer.ErrIncomplete)
		}
		if len(file.head) == 0 && file.name == "" { // as a browser sends a field in which nothing was chosen
			return nil, noFile
		}
		uploads = append(uploads, file)
	}
	return nil, tooLarge
}
