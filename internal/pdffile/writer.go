package pdffile

import (
	"encoding/hex"
	"fmt"
)

// Ref is the number of an indirect object.
type Ref int32

// Append appends a reference to the object.
func (r Ref) Append(dst []byte) []byte { return append(AppendInt(dst, int(r)), " 0 R"...) }

// Writer appends one revision of a file to a buffer. Its methods chain. It may be used again after Finish.
type Writer struct {
	buf    []byte
	start  int // where the file begins in buf
	xref   crossReferences
	packed objectStream
}

// Start begins a file at the end of dst.
func (w *Writer) Start(dst []byte) {
	w.buf, w.start = dst, len(dst)
	w.xref.reset(0)
	w.packed.reset()
	w.xref.set(w.Reserve(1), entry{kind: free, index: 65535})
	w.Raw("%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
}

// Reserve numbers count objects in a row and returns the first. Each must be written before Finish.
func (w *Writer) Reserve(count int) Ref { return w.xref.reserve(count) }

// Next returns the first number that no object has.
func (w *Writer) Next() Ref { return w.xref.next() }

// Size returns the length of the file so far.
func (w *Writer) Size() int { return len(w.buf) - w.start }

// Expect makes room at once for a file of about that many bytes and objects. One that grows step by step leaves twice
// its size behind as garbage.
func (w *Writer) Expect(bytes, objects int) {
	w.buf = growTo(w.buf, w.start+bytes)
	w.xref.subsections[0].rows = growTo(w.xref.subsections[0].rows, objects)
}

// growTo leaves the spare room untouched, unlike append, so that it takes no memory until it is used.
func growTo[T byte | row](list []T, capacity int) []T {
	if cap(list) >= capacity {
		return list
	}
	return append(make([]T, 0, capacity), list...)
}

// Grow makes room for size more bytes, and for the little that follows them.
func (w *Writer) Grow(size int) {
	if cap(w.buf)-len(w.buf) < size+512 {
		w.buf = growTo(w.buf, len(w.buf)+size+max(len(w.buf)/2, size/4, 16<<10))
	}
}

// Begin opens a reserved object, or in an update one that it replaces.
func (w *Writer) Begin(ref Ref) *Writer {
	w.xref.set(ref, entry{kind: plain, place: w.Size()})
	return w.Int(int(ref)).Raw(" 0 obj\n")
}

// New reserves an object and opens it.
func (w *Writer) New() Ref {
	ref := w.Reserve(1)
	w.Begin(ref)
	return ref
}

// End closes an object.
func (w *Writer) End() {
	if w.packed.open {
		w.endPacked()
	} else {
		w.Raw("\nendobj\n")
	}
}

const streamStart, streamEnd = ">>\nstream\n", "\nendstream"

// EndStream ends the open dictionary of the open object, and closes the object with the parts as its stream.
func (w *Writer) EndStream(parts ...[]byte) {
	w.Raw("/Length ").Int(lengthOf(parts)).Raw(streamStart)
	for _, part := range parts {
		w.Bytes(part)
	}
	w.Raw(streamEnd).End()
}

func lengthOf(parts [][]byte) (length int) {
	for _, part := range parts {
		length += len(part)
	}
	return length
}

// Raw writes syntax as it is. It is never given a user's text.
func (w *Writer) Raw(syntax string) *Writer {
	w.buf = append(w.buf, syntax...)
	return w
}

// Bytes is Raw for a slice.
func (w *Writer) Bytes(syntax []byte) *Writer {
	w.buf = append(w.buf, syntax...)
	return w
}

// Int writes an integer.
func (w *Writer) Int(n int) *Writer {
	w.buf = AppendInt(w.buf, n)
	return w
}

// Numbers writes real numbers, each followed by a space.
func (w *Writer) Numbers(numbers ...float64) *Writer {
	w.buf = AppendNumbers(w.buf, numbers...)
	return w
}

// Ref writes a reference.
func (w *Writer) Ref(ref Ref) *Writer {
	w.buf = ref.Append(w.buf)
	return w
}

// Refs writes an array of references.
func (w *Writer) Refs(refs []Ref) *Writer {
	w.Raw("[")
	for i, ref := range refs {
		if i > 0 {
			w.Raw(" ")
		}
		w.Ref(ref)
	}
	return w.Raw("]")
}

// Finish ends a file that Start began, with a cross-reference stream, and gives up the buffer.
func (w *Writer) Finish(catalog, info Ref, id [16]byte) []byte {
	w.flushPacked()
	return w.finish(true, fmt.Appendf(nil, "/Root %d 0 R/Info %d 0 R/ID[<%s><%[3]s>]", catalog, info, hex.EncodeToString(id[:])))
}

// finish writes the cross-references, with these entries in their trailer besides /Size.
func (w *Writer) finish(asStream bool, trailer []byte) []byte {
	offset := w.Size()
	if asStream {
		w.writeXRefStream(trailer)
	} else {
		w.writeXRefTable(trailer)
	}
	file := w.Raw("startxref\n").Int(offset).Raw("\n%%EOF\n").buf
	w.buf = nil
	return file
}
