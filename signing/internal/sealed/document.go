// Package sealed reads a sealed PDF, and checks all that needs no trust: that it is as it was sealed, and that only
// validation data and timestamps were added since.
package sealed

import (
	"bytes"
	"crypto"
	"errors"
	"fmt"
	"slices"
	"time"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/cms"
)

// Document is a PDF whose seal holds.
type Document struct {
	File     *pdffile.File // as it stands
	Revision *pdffile.File // as it was sealed
	Seal     *cms.Container
	IsPAdES  bool
	Claimed  time.Time // by the signer; zero if it names no time
	// Provenance is nil for a seal that records none.
	Provenance *Provenance

	// Timestamps holds that of the signature, if there is one, and then those of the document, oldest first.
	Timestamps []Timestamp
	Store      Store
	// Problems are those of what was added around the seal.
	Problems []*Problem

	digests cms.Digests
}

// Timestamp is a token that is known to cover the seal.
type Timestamp struct {
	*cms.Token
	CoversStore bool // it is a document timestamp, over validation data too
}

// Read returns a Problem if the file has no seal that holds.
func Read(data []byte) (*Document, *Problem) {
	d, problem := read(data)
	if problem != nil {
		return nil, excuse(data, problem)
	}
	return d, nil
}

func read(data []byte) (*Document, *Problem) {
	file, problem := openLastRevision(data)
	if problem != nil {
		return nil, problem
	}
	signatures, problem := signaturesOf(file)
	if problem != nil {
		return nil, problem
	}
	loose := len(data) - len(file.Data)
	// The seal is the first signature. Timestamps before it are part of what it covers.
	first := slices.IndexFunc(signatures, func(s signature) bool { return !s.isTimestamp() })
	switch {
	case first >= 0:
		signatures = signatures[first:]
	case loose > 0:
		return nil, cutShort()
	case len(signatures) > 0:
		return nil, unsupported("it has a document timestamp, but nobody's signature")
	default:
		return nil, Problemf(Unsigned, "the file has no seal")
	}
	d := &Document{File: file}
	if problem := d.readSeal(signatures[0]); problem != nil {
		return nil, problem
	}
	if loose > 0 {
		d.add(Problemf(Appended, "%d bytes were appended after sealing, or a later update is cut short", loose))
	}
	if d.Seal.Timestamp != nil {
		d.add(signatures[0].blame(BadTimestamp, d.addTimestamp(d.Seal.Timestamp, false, func(hash crypto.Hash) []byte {
			return cms.Sum(hash, d.Seal.Signature)
		})))
	}
	for _, later := range signatures[1:] {
		d.readLater(later)
	}
	if len(file.Data) > len(d.Revision.Data) {
		d.add(checkUpdates(d.Revision, file, signatures[0].isOurs()))
	}
	d.Store, problem = readStore(file)
	d.add(problem)
	if len(d.Problems) == 0 {
		d.add(d.checkLevel(signatures[0].dict.Get(LevelKey).Name()))
	}
	if err := errors.Join(file.Err(), d.Revision.Err()); err != nil && len(d.Problems) == 0 {
		d.add(problemOf(Updated, "what was added after sealing cannot be read", err))
	}
	return d, nil
}

func (d *Document) add(problem *Problem) {
	if problem != nil {
		d.Problems = append(d.Problems, problem)
	}
}

func cutShort() *Problem { return Problemf(Damaged, "the file is cut short, or its end is damaged") }

// openLastRevision leaves out whatever follows the last revision that ends properly.
func openLastRevision(data []byte) (*pdffile.File, *Problem) {
	const marker, maxTries = "%%EOF", 16
	file, err := pdffile.Open(data)
	rest := data
	for try := 0; errors.Is(err, pdffile.ErrBadEnd) && try < maxTries; try++ {
		at := bytes.LastIndex(rest, []byte(marker))
		if at < 0 {
			break
		}
		after := bytes.TrimPrefix(bytes.TrimPrefix(data[at+len(marker):], []byte("\r")), []byte("\n"))
		file, err = pdffile.Open(data[:len(data)-len(after)])
		rest = data[:at]
	}
	switch {
	case errors.Is(err, pdffile.ErrNotPDF):
		return nil, Problemf(NotPDF, "the file is not a PDF")
	case errors.Is(err, pdffile.ErrBadEnd):
		return nil, cutShort()
	case err != nil:
		return nil, damaged(err)
	}
	return file, nil
}

func (d *Document) readSeal(s signature) *Problem {
	if !s.isDetached() {
		return unsupported(fmt.Sprintf("its signature is of the kind %.40q, which rests on SHA-1 or is unknown", s.dict.Get("SubFilter").Name()))
	}
	var problem *Problem
	if d.Seal, problem = s.container(&d.digests); problem != nil {
		return problem
	}
	d.IsPAdES = s.isCAdES() && d.Seal.HasSigningCertificate()
	d.Claimed = parseDate(s.dict.Get("M").Text())
	var err error
	if d.Revision, err = d.File.Earlier(s.end); err != nil {
		return Problemf(BadSignature, "the signature does not cover a whole revision of the file")
	}
	d.Provenance, problem = readProvenance(s)
	return problem
}

func (d *Document) readLater(s signature) {
	if s.isTimestamp() {
		revision, err := d.File.Earlier(s.end)
		if err != nil {
			d.add(Problemf(BadTimestamp, "a timestamp does not cover a whole revision of the file"))
			return
		}
		d.add(d.addTimestamp(s.contents, revision.Catalog().Get("DSS").Kind == pdffile.Dict, func(hash crypto.Hash) []byte {
			return d.digests.Sum(hash, s.before, s.after)
		}))
		return
	}
	if other, problem := s.container(&d.digests); problem == nil {
		d.add(Problemf(Countersigned, "another signature was added after sealing, in the name of %q", other.Signer.Subject))
	} else if problem.Code == Unsupported || !s.isDetached() {
		d.add(Problemf(Countersigned, "another signature was added after sealing, of a kind that cannot be checked"))
	} else {
		d.add(Problemf(Countersigned, "another signature was added after sealing, and it does not hold"))
	}
}

func (d *Document) addTimestamp(raw []byte, coversStore bool, digest func(crypto.Hash) []byte) *Problem {
	token, err := cms.ParseToken(raw)
	switch {
	case err != nil:
		return unsound(BadTimestamp, "a timestamp", err)
	case !bytes.Equal(token.Imprint, digest(token.ImprintHash)):
		return Problemf(BadTimestamp, "a timestamp is of other data than this file's")
	}
	d.Timestamps = append(d.Timestamps, Timestamp{Token: token, CoversStore: coversStore})
	return nil
}
