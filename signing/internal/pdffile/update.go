package pdffile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
)

// Update appends an incremental update (ISO 32000-1, 7.5.6) to a file, in the spare capacity of its bytes if they have any.
type Update struct {
	file    *File
	data    []byte
	next    int
	written []placed
}

type placed struct{ number, offset int }

// Entry is a dictionary entry to be written.
type Entry struct {
	Key   string
	Value []byte // nil removes the entry
}

// Update starts an update that is expected to take about size bytes.
func (f *File) Update(size int) *Update {
	return &Update{file: f, data: append(slices.Grow(f.Data, size), '\n'), next: f.Size(), written: make([]placed, 0, 4)}
}

// Next returns the first number that no object has.
func (u *Update) Next() int { return u.next }

// Add writes a new object, and returns a reference to it.
func (u *Update) Add(object []byte) []byte {
	number := u.next
	u.Put(number, object)
	return Ref(number)
}

// AddStream writes a new stream, and returns a reference to it.
func (u *Update) AddStream(content []byte) []byte {
	return u.Add(stream([]byte("<</Length "+strconv.Itoa(len(content))+">>"), content))
}

// Put writes an object, given in parts, under a number, and returns where its value starts.
func (u *Update) Put(number int, object ...[]byte) (offset int) {
	u.next = max(u.next, number+1)
	u.written = append(u.written, placed{number, len(u.data)})
	u.data = append(appendInt(u.data, number), " 0 obj\n"...)
	offset = len(u.data)
	for _, part := range object {
		u.data = append(u.data, part...)
	}
	u.data = append(u.data, "\nendobj\n"...)
	return offset
}

// Finish writes the cross-references, in the form that the file already uses, and returns the whole file.
func (u *Update) Finish() []byte {
	start, last := len(u.data), u.file.sections[0]
	if last.widths != nil {
		u.written = append(u.written, placed{u.next, start})
		u.next++
	}
	slices.SortFunc(u.written, func(a, b placed) int { return cmp.Compare(a.number, b.number) })
	trailer := append(make([]Entry, 0, 10), Entry{"Size", appendInt(nil, u.next)}, Entry{"Prev", appendInt(nil, last.offset)})
	for _, key := range []string{"Root", "Info", "ID"} {
		if v := last.trailer.Entry(key); v.Kind != Null {
			trailer = append(trailer, Entry{key, v.Raw})
		}
	}
	if last.widths == nil {
		u.writeTable(trailer)
	} else {
		u.writeStream(trailer)
	}
	return append(appendInt(append(u.data, "startxref\n"...), start), "\n%%EOF\n"...)
}

func (u *Update) writeTable(trailer []Entry) {
	u.data = append(u.data, "xref\n"...)
	for _, object := range u.written {
		u.data = fmt.Appendf(u.data, "%d 1\n%010d 00000 n \n", object.number, object.offset)
	}
	u.data = append(append(append(u.data, "trailer\n"...), Value{}.With(trailer...)...), '\n')
}

func (u *Update) writeStream(trailer []Entry) {
	var index, entries []byte
	for _, object := range u.written {
		index = fmt.Appendf(index, "%d 1 ", object.number)
		entries = append(binary.BigEndian.AppendUint64(append(entries, plain), uint64(object.offset)), 0)
	}
	u.Put(u.next-1, stream(Value{}.With(append(trailer,
		Entry{"Type", []byte("/XRef")},
		Entry{"W", []byte("[1 8 1]")},
		Entry{"Index", fmt.Appendf(nil, "[%s]", index)},
		Entry{"Length", appendInt(nil, len(entries))})...), entries))
}

func stream(dict, content []byte) []byte {
	return slices.Concat(dict, []byte("\nstream\n"), content, []byte("\nendstream"))
}

// With spells a dictionary with some entries added, replaced or removed. Null counts as an empty one.
// It reads nothing more of the file, so goroutines may share the value for it.
func (v Value) With(entries ...Entry) []byte {
	out := append(make([]byte, 0, len(v.Raw)+len(v.items)+64*len(entries)), "<<"...)
	for i := 0; v.Kind == Dict && i < len(v.items); i += 2 {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return v.items[i].Is(e.Key) }) {
			out = append(append(append(out, v.items[i].Raw...), ' '), v.items[i+1].Raw...)
		}
	}
	for _, e := range entries {
		if e.Value != nil {
			out = append(append(append(append(out, '/'), e.Key...), ' '), e.Value...)
		}
	}
	return append(out, ">>"...)
}

// Appended spells an array with more elements. Null counts as an empty one.
func (v Value) Appended(elements ...[]byte) []byte {
	out := []byte{'['}
	for _, item := range v.Items() {
		out = append(append(out, item.Raw...), ' ')
	}
	for _, element := range elements {
		out = append(append(out, element...), ' ')
	}
	return append(out, ']')
}

// Ref spells a reference to an object.
func Ref(number int) []byte { return append(appendInt(make([]byte, 0, 16), number), " 0 R"...) }

func appendInt(dst []byte, n int) []byte { return strconv.AppendInt(dst, int64(n), 10) }
