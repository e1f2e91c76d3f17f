// Package object writes the syntax of a PDF file: one revision, with a classic cross-reference table.
package object

import (
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// maxObjects is the limit of ISO 19005-3, 6.1.13.
const maxObjects = 8_388_607

const xrefEntrySize = 20

// Ref is the number of an indirect object.
type Ref int32

// Writer appends a file to a buffer. Its methods chain. It may be used again after Finish.
type Writer struct {
	buf     []byte
	start   int   // where the file begins in buf
	offsets []int // of each object, by its number less one
	zip     *zlib.Writer
}

// Start begins a file at the end of dst.
func (w *Writer) Start(dst []byte) {
	w.buf, w.start, w.offsets = dst, len(dst), w.offsets[:0]
	w.Raw("%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
}

// Reserve numbers count objects in a row and returns the first. Each must be written before Finish.
func (w *Writer) Reserve(count int) Ref {
	used := len(w.offsets)
	w.offsets = slices.Grow(w.offsets, count)[:used+count]
	return Ref(used + 1)
}

// Grow makes room for size more bytes, and for the little that follows them.
func (w *Writer) Grow(size int) {
	if cap(w.buf)-len(w.buf) < size+512 {
		// append would copy a large file five times over, and touch the spare room.
		w.buf = append(make([]byte, 0, len(w.buf)+size+max(len(w.buf)/2, size/4, 16<<10)), w.buf...)
	}
}

// Begin opens a reserved object.
func (w *Writer) Begin(ref Ref) *Writer {
	w.Grow(0)
	w.offsets[ref-1] = len(w.buf) - w.start
	return w.Int(int(ref)).Raw(" 0 obj\n")
}

// New reserves an object and opens it.
func (w *Writer) New() Ref {
	ref := w.Reserve(1)
	w.Begin(ref)
	return ref
}

// End closes an object.
func (w *Writer) End() { w.Raw("\nendobj\n") }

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

// Int writes an integer that is not negative.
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
func (w *Writer) Ref(ref Ref) *Writer { return w.Int(int(ref)).Raw(" 0 R") }

// Size returns how long the file would be if it ended now, but for the trailer.
func (w *Writer) Size() int { return len(w.buf) - w.start + xrefEntrySize*len(w.offsets) }

// Finish writes the cross-reference table and the trailer, and gives up the buffer.
func (w *Writer) Finish(catalog, info Ref, id [16]byte) ([]byte, error) {
	if len(w.offsets) > maxObjects {
		w.buf = nil
		return nil, fmt.Errorf("the document needs %d objects, and PDF/A allows %d", len(w.offsets), maxObjects)
	}
	table := len(w.buf) - w.start
	w.Grow(xrefEntrySize * len(w.offsets))
	w.Raw("xref\n0 ").Int(len(w.offsets) + 1).Raw("\n0000000000 65535 f \n")
	for _, offset := range w.offsets {
		w.Raw("0000000000 00000 n \n")
		putDigits(w.buf[:len(w.buf)-10], offset)
	}
	w.Raw("trailer\n<</Size ").Int(len(w.offsets) + 1).Raw("/Root ").Ref(catalog).Raw("/Info ").Ref(info).Raw("/ID[")
	for range 2 {
		w.buf = append(hex.AppendEncode(append(w.buf, '<'), id[:]), '>')
	}
	w.Raw("]>>\nstartxref\n").Int(table).Raw("\n%%EOF\n")
	file := w.buf
	w.buf = nil
	return file, nil
}
