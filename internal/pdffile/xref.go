package pdffile

import (
	"slices"
	"strings"
)

// tableEntrySize is fixed (ISO 32000-1, 7.5.4), so an entry is found without reading those before it.
const tableEntrySize = 20

// The kinds of cross-reference entry, numbered as in a cross-reference stream.
const (
	free = iota
	plain
	packed
)

type entry struct {
	kind  int
	place int // an offset, or the number of an object stream
	index int // within an object stream; else the generation
}

func (e entry) generation() int {
	if e.kind == packed {
		return 0
	}
	return e.index
}

// section is one cross-reference table or stream.
type section struct {
	offset, end int
	trailer     Value
	runs        []run
	widths      []int    // of a stream's fields; nil for a table
	stream      *section // beside the table of a hybrid file
}

// run holds the entries of consecutive objects.
type run struct {
	first, count int
	entries      []byte
}

func (f *File) readSections(offset int) {
	for f.spend(len(f.sections)) {
		if slices.ContainsFunc(f.sections, func(s section) bool { return s.offset == offset }) {
			f.fail("its revisions form a loop")
		}
		next := f.readSection(offset)
		f.readHybrid(&next)
		f.sections = append(f.sections, next)

		previous := next.trailer.Entry("Prev")
		if previous.Kind == Null {
			return
		}
		if offset = previous.Int(); offset < 0 {
			f.fail("bad link to an earlier revision at byte %d", previous.Offset)
		}
	}
}

func (f *File) readSection(offset int) section {
	x, s := section{offset: offset}, f.scan(offset)
	if s.accept("xref") {
		x.readTable(&s)
	} else {
		x.readStream(&s)
	}
	x.end = s.at
	return x
}

func (x *section) readTable(s *scanner) {
	for s.file.spend(valueCost) && !s.accept("trailer") {
		first, count := s.natural(), s.natural()
		s.skipSpace()
		end := s.at + count*tableEntrySize
		if first < 0 || count < 0 || end > len(s.data) {
			s.file.fail("bad cross-reference table at byte %d", x.offset)
			return
		}
		x.runs = append(x.runs, run{first, count, s.data[s.at:end]})
		s.at = end
	}
	if x.trailer = s.value(0); x.trailer.Kind != Dict {
		s.file.fail("no trailer after the table at byte %d", x.offset)
	}
}

// readStream reads a cross-reference stream (7.5.8).
func (x *section) readStream(s *scanner) {
	x.trailer = s.object()
	size := 0
	for _, width := range x.trailer.Entry("W").Items() {
		n := width.Int()
		if n < 0 || n > 8 {
			s.file.fail("bad cross-reference stream at byte %d", x.offset)
			return
		}
		x.widths, size = append(x.widths, n), size+n
	}
	if !x.trailer.Entry("Type").Is("XRef") || len(x.widths) != 3 || size == 0 {
		s.file.fail("no cross-references at byte %d", x.offset)
		return
	}
	index := x.trailer.Entry("Index").Items()
	if index == nil {
		index = []Value{{Raw: []byte("0")}, x.trailer.Entry("Size")}
	}
	entries := x.streamEntries(size)
	for ; len(index) >= 2; index = index[2:] {
		first, count := index[0].Int(), index[1].Int()
		if first < 0 || count < 0 || count*size > len(entries) {
			s.file.fail("bad cross-reference stream at byte %d", x.offset)
			return
		}
		x.runs = append(x.runs, run{first, count, entries[:count*size]})
		entries = entries[count*size:]
	}
}

// streamEntries inflates a cross-reference stream once for all the revisions that build on it: that of a long table
// is tens of megabytes. It must mean the same in each of them, so it may depend on no other object (7.5.8.2).
func (x *section) streamEntries(entrySize int) []byte {
	f := x.trailer.file
	for _, key := range []string{"Length", "Filter", "DecodeParms"} {
		if x.trailer.Entry(key).hasReference() {
			f.fail("bad cross-reference stream at byte %d", x.offset)
		}
	}
	if x.trailer.Kind == Stream {
		x.trailer.stored() // which must lie within this revision
	}
	if f.shared.xrefStreams[x.offset] == nil {
		expected := 0
		for i, n := range x.trailer.Entry("Index").Items() {
			expected = min(expected+i%2*max(0, n.Int())*(entrySize+1), f.shared.budget)
		}
		f.shared.xrefStreams[x.offset] = x.trailer.data(expected)
	}
	return f.shared.xrefStreams[x.offset]
}

func (v Value) hasReference() bool {
	return v.Kind == Reference || slices.ContainsFunc(v.items, Value.hasReference)
}

func (f *File) find(number int) entry { return f.findAmong(f.sections, number) }

func (f *File) findAmong(sections []section, number int) entry {
	for _, x := range sections {
		e, listed := f.findIn(x, number)
		if !listed && x.stream != nil {
			e, listed = f.findIn(*x.stream, number)
		}
		if listed || f.err != nil {
			return e
		}
	}
	return entry{}
}

func (f *File) findIn(x section, number int) (e entry, listed bool) {
	f.spend(4 + 4*len(x.runs))
	for _, r := range x.runs {
		if i := number - r.first; 0 <= i && i < r.count {
			return f.entry(x, r, i), true
		}
	}
	return entry{}, false
}

func (f *File) entry(x section, r run, i int) entry {
	size := len(r.entries) / r.count
	raw := r.entries[i*size:][:size]
	e := entry{kind: plain}
	if x.widths == nil {
		e.place, e.index = natural(raw[:10]), natural(raw[11:16])
		e.kind = strings.IndexByte("fn", raw[17])
		if raw[10] != ' ' || raw[16] != ' ' || class[raw[18]] != space || class[raw[19]] != space {
			e.place = -1
		}
	} else {
		if x.widths[0] > 0 {
			e.kind = bigEndian(raw[:x.widths[0]])
		}
		e.place, e.index = bigEndian(raw[x.widths[0]:][:x.widths[1]]), bigEndian(raw[x.widths[0]+x.widths[1]:])
	}
	if e.place < 0 || e.kind < free || e.kind > packed {
		f.fail("bad cross-reference for object %d", r.first+i)
		return entry{}
	}
	if e.kind == plain && e.place != 0 {
		f.generation(e.index)
	}
	return e
}

func bigEndian(raw []byte) (n int) {
	for _, b := range raw {
		n = n<<8 | int(b)
	}
	return n
}
