package pdffile

import "slices"

// Update appends an incremental update (ISO 32000-1, 7.5.6) to a file, in the spare capacity of its bytes if they have any.
type Update struct {
	Writer
	file *File
}

// Entry is a dictionary entry to be written.
type Entry struct {
	Key   string
	Value []byte // nil removes the entry
}

// Update starts an update that is expected to take about size bytes.
func (f *File) Update(size int) *Update {
	u := &Update{Writer: Writer{buf: append(slices.Grow(f.Data, size), '\n')}, file: f}
	u.xref.reset(Ref(f.Size()))
	return u
}

// Add writes a new object, and returns a reference to it.
func (u *Update) Add(object []byte) []byte {
	ref := u.Reserve(1)
	u.Put(int(ref), object)
	return ref.Append(nil)
}

// AddStream writes a new stream, and returns a reference to it.
func (u *Update) AddStream(content []byte) []byte {
	ref := u.New()
	u.Raw("<<").EndCompressed(content)
	return ref.Append(nil)
}

// Put writes an object, given in parts, under a number.
func (u *Update) Put(number int, object ...[]byte) {
	u.Begin(Ref(number))
	for _, part := range object {
		u.Bytes(part)
	}
	u.End()
}

// Finish writes the cross-references, in the form that the file already uses, and returns the whole file.
func (u *Update) Finish() []byte {
	last := u.file.sections[0]
	trailer := AppendInt(append(make([]byte, 0, 160), "/Prev "...), last.offset)
	for _, key := range []string{"Root", "Info", "ID"} {
		if v := last.trailer.Entry(key); v.Kind != Null {
			trailer = Entry{key, v.Raw}.append(trailer)
		}
	}
	return u.finish(last.widths != nil, trailer)
}

func (e Entry) append(dst []byte) []byte {
	return appendToken(append(append(dst, '/'), e.Key...), e.Value)
}

// appendToken appends syntax, after a space only if it would run into what comes before it.
func appendToken(dst, syntax []byte) []byte {
	if last := dst[len(dst)-1]; len(syntax) > 0 && class[syntax[0]] == 0 && (class[last] == 0 || last == '/') {
		dst = append(dst, ' ')
	}
	return append(dst, syntax...)
}

// append appends a value without its comments and needless space.
func (v Value) append(dst []byte) []byte {
	switch v.Kind {
	case Dict:
		return append(v.appendItems(append(dst, "<<"...)), ">>"...)
	case Array:
		return append(v.appendItems(append(dst, '[')), ']')
	}
	return appendToken(dst, v.Raw)
}

func (v Value) appendItems(dst []byte) []byte {
	for _, item := range v.items {
		dst = item.append(dst)
	}
	return dst
}

// With spells a dictionary with some entries added, replaced or removed. Null counts as an empty one.
// It reads nothing more of the file, so goroutines may share the value for it.
func (v Value) With(entries ...Entry) []byte {
	out := append(make([]byte, 0, len(v.Raw)+64*len(entries)), "<<"...)
	for i := 0; v.Kind == Dict && i < len(v.items); i += 2 {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return v.items[i].Is(e.Key) }) {
			out = v.items[i+1].append(v.items[i].append(out))
		}
	}
	for _, e := range entries {
		if e.Value != nil {
			out = e.append(out)
		}
	}
	return append(out, ">>"...)
}

// Appended spells an array with more elements. Null counts as an empty one.
func (v Value) Appended(elements ...[]byte) []byte {
	out := []byte{'['}
	for _, item := range v.Items() {
		out = item.append(out)
	}
	for _, element := range elements {
		out = appendToken(out, element)
	}
	return append(out, ']')
}
