package pdffile

import "github.com/klauspost/compress/zlib"

// maxObjectStream bounds what a reader must inflate to reach one object. Deflate looks back only half as far, so
// longer streams would be hardly smaller.
const maxObjectStream = 64 << 10

// objectStream gathers objects that are compressed together (ISO 32000-1, 7.5.7).
type objectStream struct {
	ref   Ref
	count int
	index []byte // each object's number and offset
	// While one of its objects is open, the stream's data and the file change places as the Writer's buffer.
	data []byte
	open bool
}

// BeginPacked is Begin for a dictionary or an array that goes into an object stream, as all should that are no stream
// themselves and that sealing need not read. An update has none.
func (w *Writer) BeginPacked(ref Ref) *Writer {
	s := &w.packed
	if s.count == 0 {
		s.ref = w.Reserve(1)
	}
	w.xref.set(ref, entry{kind: packed, place: int(s.ref), index: s.count})
	s.index = append(AppendInt(append(AppendInt(s.index, int(ref)), ' '), len(s.data)), ' ')
	s.count++
	w.buf, s.data, s.open = s.data, w.buf, true
	return w
}

// NewPacked reserves an object and opens it with BeginPacked.
func (w *Writer) NewPacked() Ref {
	ref := w.Reserve(1)
	w.BeginPacked(ref)
	return ref
}

func (w *Writer) endPacked() {
	s := &w.packed
	w.buf, s.data, s.open = s.data, w.buf, false
	if len(s.data) >= maxObjectStream {
		w.flushPacked()
	}
}

func (w *Writer) flushPacked() {
	if s := &w.packed; s.count > 0 {
		w.Begin(s.ref).Raw("<</Type/ObjStm/N ").Int(s.count).Raw("/First ").Int(len(s.index))
		w.endDeflated(thorough, func(zip *zlib.Writer) {
			_, _ = zip.Write(s.index) // writing to memory cannot fail
			_ = zip.Flush()           // digits alone get shorter codes in a block of their own
			_, _ = zip.Write(s.data)
		})
		s.reset()
	}
}

func (s *objectStream) reset() { *s = objectStream{index: s.index[:0], data: s.data[:0]} }
