package pdffile

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// row is an entry as a cross-reference stream holds it, with fields of rowWidths.
type row uint64

const (
	rowWidths = "/W[1 5 2]"
	rowSize   = 8
)

func (e entry) row() row { return row(e.kind)<<56 | row(e.place)<<16 | row(e.index) }

func (r row) entry() entry {
	return entry{kind: int(r >> 56), place: int(r << 8 >> 24), index: int(uint16(r))}
}

// crossReferences says where the objects of one revision are. Its subsections ascend, and new objects join the last.
type crossReferences struct{ subsections []subsection }

type subsection struct {
	first Ref
	rows  []row
}

func (s subsection) end() Ref { return s.first + Ref(len(s.rows)) }

func (x *crossReferences) reset(first Ref) {
	x.subsections = slices.Grow(x.subsections[:0], 4)[:1]
	x.subsections[0] = subsection{first, x.subsections[0].rows[:0]}
}

func (x *crossReferences) next() Ref { return x.subsections[len(x.subsections)-1].end() }

func (x *crossReferences) reserve(count int) Ref {
	last := &x.subsections[len(x.subsections)-1]
	first := last.end()
	if cap(last.rows)-len(last.rows) < count {
		last.rows = growTo(last.rows, 2*len(last.rows)+count+8)
	}
	last.rows = append(last.rows, make([]row, count)...)
	return first
}

func (x *crossReferences) set(ref Ref, e entry) {
	i := len(x.subsections)
	for i > 0 && x.subsections[i-1].first > ref {
		i--
	}
	if i == 0 || ref >= x.subsections[i-1].end() {
		x.subsections = slices.Insert(x.subsections, i, subsection{ref, []row{e.row()}})
		return
	}
	s := x.subsections[i-1]
	s.rows[ref-s.first] = e.row()
}

// writeXRefTable follows ISO 32000-1, 7.5.4.
func (w *Writer) writeXRefTable(trailer []byte) {
	w.Raw("xref\n")
	for _, s := range w.xref.subsections {
		if len(s.rows) > 0 {
			w.Int(int(s.first)).Raw(" ").Int(len(s.rows)).Raw("\n")
		}
		for _, r := range s.rows {
			e := r.entry()
			w.buf = fmt.Appendf(w.buf, "%010d %05d %c \n", e.place, e.index, "fn"[e.kind])
		}
	}
	w.Raw("trailer\n<</Size ").Int(int(w.Next())).Bytes(trailer).Raw(">>\n")
}

// writeXRefStream follows 7.5.8.
func (w *Writer) writeXRefStream(trailer []byte) {
	w.New()
	w.Raw("<</Type/XRef/Size ").Int(int(w.Next())).Bytes(trailer).Raw(rowWidths + "/Index[")
	count := 0
	for _, s := range w.xref.subsections {
		if len(s.rows) > 0 {
			w.Numbers(float64(s.first), float64(len(s.rows)))
			count += len(s.rows)
		}
	}
	w.Raw("]")
	const predictor = "/DecodeParms<</Predictor 12/Columns 8>>"
	if count*rowSize > len(predictor+flateFilter)+deflateOverhead {
		w.Raw(predictor).endDeflated(fast, w.xref.writePredicted)
		return
	}
	var rows []byte
	for r := range w.xref.rows {
		rows = binary.BigEndian.AppendUint64(rows, uint64(r))
	}
	w.EndStream(rows)
}

// deflateOverhead is about what a deflated stream spends on its header, code tables and checksum.
const deflateOverhead = 40

func (x *crossReferences) rows(yield func(row) bool) {
	for _, s := range x.subsections {
		for _, r := range s.rows {
			if !yield(r) {
				return
			}
		}
	}
}

// writePredicted writes each row as its difference from the one before, byte by byte, which is nearly always the same.
func (x *crossReferences) writePredicted(to *zlib.Writer) {
	chunk := make([]byte, 0, 128*(1+rowSize))
	var above row
	for r := range x.rows {
		chunk = append(chunk, pngUp)
		for shift := 8 * (rowSize - 1); shift >= 0; shift -= 8 {
			chunk = append(chunk, byte(r>>shift)-byte(above>>shift))
		}
		if above = r; len(chunk) == cap(chunk) {
			_, _ = to.Write(chunk) // writing to memory cannot fail
			chunk = chunk[:0]
		}
	}
	_, _ = to.Write(chunk)
}
