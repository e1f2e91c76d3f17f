package pdffile

import (
	"bytes"
	"encoding/hex"
	"fmt"
)

// Continue is Start for a file that begins with all of a leniently read one, which must have no Flaws. Its objects
// keep their numbers, and Begin replaces one. About room more bytes are expected.
//
// The result ends in one complete cross-reference stream with no /Prev: strict readers refuse an update to a hybrid
// file, and this way none has to read a stranger's cross-references.
func (w *Writer) Continue(dst []byte, f *File, room int) {
	if w.start = len(dst); cap(dst)-len(dst) >= len(f.Data)+room {
		w.buf = append(dst, f.Data...)
	} else { // unlike make, Join does not clear the memory first
		w.buf = bytes.Join([][]byte{dst, f.Data, make([]byte, room)}, nil)[:len(dst)+len(f.Data)]
	}
	w.Raw("\n")
	w.xref.reset(0)
	w.packed.reset()
	w.Reserve(f.Unused())
	rows := w.xref.subsections[0].rows
	for number := range rows {
		rows[number] = entry{kind: free, index: 65535}.row()
		if f.Has(number) {
			rows[number] = f.lenient.table[number].row()
		}
	}
}

// Unused returns the first number from which on a leniently read file has no objects. Its /Size may be too small.
func (f *File) Unused() int { return max(len(f.lenient.table), min(f.Size(), MaxObjects)) }

// FinishContinued is Finish for a file that Continue began. It keeps the catalog's number, the description and the
// first half of the identifier.
func (w *Writer) FinishContinued(f *File, id [16]byte) []byte {
	trailer := fmt.Appendf(nil, "/Root %d 0 R", f.Catalog().Number)
	if f.Trailer.Get("Info").Kind == Dict {
		trailer = Entry{"Info", f.Trailer.Entry("Info").Raw}.append(trailer)
	}
	first := id[:]
	if ids := f.Trailer.Get("ID").Items(); len(ids) > 0 && len(ids[0].Resolve().Bytes()) > 0 {
		first = ids[0].Resolve().Bytes()
	}
	w.flushPacked()
	return w.finish(true, fmt.Appendf(trailer, "/ID[<%s><%s>]", hex.EncodeToString(first), hex.EncodeToString(id[:])))
}
