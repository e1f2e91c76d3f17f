// Package pdffile is the syntax of PDF. It writes a file, reads the objects of one in place, and appends updates.
// Open reads strictly, for sealing and verifying. OpenLenient reads users' files as viewers do.
//
// pdfsign's own reader does not serve here. It parses every cross-reference entry when sealing needs three, and it
// passes over entries that free an object, so a verifier built on it would miss an update that deletes a page's content.
package pdffile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
)

// baseBudget bounds the work on any file, in bytes read, inflated or allocated; a larger file gets more in proportion.
const baseBudget = 128 << 20

// maxDependencies is how many objects may be read for the sake of one another.
const maxDependencies = 8

// ErrNotPDF and ErrBadEnd say why Open found nothing to read.
var (
	ErrNotPDF = errors.New("it is not a PDF")
	ErrBadEnd = errors.New("it does not end as a PDF does")

	errOverBudget = errors.New("it takes far more work to read than a file of its size should")
)

// unsupportedError is a fault of a file that keeps the rules of PDF, but not those of the strict reader.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

func (unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

// File is a PDF as its last update leaves it. After the first fault every value is null and Err reports it.
// It is not safe for concurrent use.
type File struct {
	Data    []byte
	Trailer Value

	sections []section // newest first
	objects  map[int]Value
	unpacked map[int][]byte // object streams
	depth    int            // of objects being read for the sake of one another
	stack    []Value
	shared   *shared
	lenient  *lenientState // nil when reading strictly
	err      error
}

// shared is what a file has in common with its earlier revisions.
type shared struct {
	budget       int
	xrefStreams  map[int][]byte // inflated, by their offsets
	hidesObjects map[int]bool   // whether the stream beside a table lists any that the tables do not, by the table's offset
}

func newShared(data []byte) *shared {
	return &shared{budget: baseBudget + 8*len(data), xrefStreams: map[int][]byte{}, hidesObjects: map[int]bool{}}
}

// Open reads the cross-reference sections of a file that ends as a PDF should. The error for one that is
// sound but cannot be read strictly is errors.ErrUnsupported.
func Open(data []byte) (*File, error) { return open(data, newShared(data)) }

// Earlier returns the file as it stood when it was so many bytes long.
func (f *File) Earlier(length int) (*File, error) { return open(f.Data[:length], f.shared) }

func open(data []byte, shared *shared) (*File, error) {
	if !bytes.HasPrefix(data, []byte("%PDF-")) {
		return nil, ErrNotPDF
	}
	f := &File{Data: data, objects: map[int]Value{}, stack: make([]Value, 0, 48), shared: shared}
	end := f.scan(max(0, bytes.LastIndex(data, []byte("startxref"))))
	offset := end.footer()
	if end.skipSpace(); offset < 0 || end.at != len(data) {
		return nil, ErrBadEnd
	}
	f.readSections(offset)
	if f.checkHybrids(); f.err != nil {
		return nil, f.err
	}
	f.Trailer = f.sections[0].trailer
	if f.Trailer.Entry("Encrypt").Kind != Null {
		return nil, unsupportedError("it is encrypted")
	}
	return f, nil
}

// footer reads the lines that end a revision, and returns the offset that they give, or -1.
func (s *scanner) footer() int {
	if !s.accept("startxref") {
		return -1
	}
	offset := s.natural()
	if !s.accept("%%EOF") {
		return -1
	}
	for _, c := range []byte("\r\n") {
		if s.at < len(s.data) && s.data[s.at] == c {
			s.at++
		}
	}
	return offset
}

// Err returns the first fault met while reading.
func (f *File) Err() error { return f.err }

// Catalog returns the root of the document.
func (f *File) Catalog() Value { return f.Trailer.Get("Root") }

// Size returns the first object number that was never used.
func (f *File) Size() int { return f.Trailer.Entry("Size").Int() }

// Lists reports whether an object is in use. One beyond Size is so for some readers only.
func (f *File) Lists(number int) bool { return f.find(number).kind != free }

// Object returns an indirect object, or null if there is none of that number.
func (f *File) Object(number int) Value {
	if v, ok := f.objects[number]; ok && f.err == nil {
		return v
	}
	if f.lenient != nil {
		f.objects[number] = f.lenientObject(number)
		return f.objects[number]
	}
	if f.depth++; f.depth > maxDependencies {
		f.fail("object %d depends on itself", number)
	}
	defer func() { f.depth-- }()

	var v Value
	switch at := f.find(number); {
	case f.err != nil || at.kind == free:
		return Value{}
	case at.kind == packed:
		v = f.packedObject(at, number)
	default:
		s := f.scan(at.place)
		if v = s.object(); int(v.generation) != at.index {
			f.failGeneration(number)
		}
	}
	if v.Number != number || f.err != nil {
		f.fail("object %d is not where the file says", number)
		return Value{}
	}
	f.objects[number] = v
	return v
}

func (f *File) scan(offset int) scanner {
	return scanner{file: f, data: f.Data, at: min(offset, len(f.Data))}
}

func (f *File) fail(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
}

func (f *File) failUnsupported(format string, number int) {
	f.fail("%w", unsupportedError(fmt.Sprintf(format, number)))
}

// failGeneration refuses a mismatch between two generations of an object: readers differ on what it means.
func (f *File) failGeneration(number int) { f.fail("object %d is given two generations", number) }

// generation narrows one that was read. Our own cross-references hold only 0, so a file with others cannot be continued.
func (f *File) generation(n int) uint16 {
	if f.lenient != nil {
		f.lenient.Unusual = f.lenient.Unusual || n > 0
	} else if n > math.MaxUint16 {
		f.fail("it has a generation of %d", n)
	}
	return uint16(n)
}

// spend counts work, and reports whether reading may go on.
func (f *File) spend(work int) bool {
	if f.shared.budget -= work; f.shared.budget < 0 {
		f.fail("%w", errOverBudget)
	}
	return f.err == nil
}
