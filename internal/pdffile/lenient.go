package pdffile

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
)

// The limits on a file that is read leniently.
const (
	MaxObjects       = 1_000_000
	MaxInflatedBytes = 128 << 20
	maxObjectValues  = 250_000 // in one object, which is held whole
)

var (
	// ErrLimit is wrapped by the error for a file that passes a limit.
	ErrLimit = errors.New("is too complex")
	// ErrPassword says that a file is encrypted, and does not open with the empty password.
	ErrPassword = errors.New("it needs a password")
	// ErrCutShort says that a file ends within an object.
	ErrCutShort = errors.New("it is cut short")
)

// Flaws are what the lenient reader passed over. A file without any can be continued, and then be read strictly.
type Flaws struct {
	Encrypted bool
	Damaged   bool // it breaks the rules of PDF, and was read as viewers would
	Unusual   bool // it keeps the rules, but not those of the strict reader
}

// lenientState is what a File needs to read as viewers do.
type lenientState struct {
	Flaws
	table      []entry // by object number
	containers map[int]*container
	crypt      *decrypter
	allowed    int // the budget at the start, and the work that is no longer counted against it
	inflated   int // bytes so far
	repaired   int // likewise, in search of damage
	values     int // parsed so far of the current object
}

// container is an object stream, inflated.
type container struct {
	data             []byte
	numbers, offsets []int
}

// OpenLenient reads a stranger's file as viewers do: it takes hybrid cross-references, decrypts what needs no
// password, and rebuilds cross-references that are wrong. An object that cannot be read is null, and among the Flaws.
// Only a limit makes Err report a fault. No verdict on a seal may rest on it. With an error, the file is good only for Work.
func OpenLenient(data []byte) (*File, error) {
	const maxPreamble = 1024 // that viewers search for the header
	start := bytes.Index(data[:min(len(data), maxPreamble+len("%PDF-"))], []byte("%PDF-"))
	f := &File{
		Data: data[max(0, start):], objects: map[int]Value{}, stack: make([]Value, 0, 48),
		shared:  newShared(data),
		lenient: &lenientState{Flaws: Flaws{Unusual: start > 0}, containers: map[int]*container{}},
	}
	if f.lenient.allowed = f.shared.budget; start < 0 {
		return f, ErrNotPDF
	}
	if f.readTable(); !f.tolerate() && f.err == nil && f.tableHolds() {
		if err := f.startDecrypting(); err != nil {
			return f, err
		}
		if f.Catalog().Get("Pages").Kind == Dict {
			return f, f.err
		}
	}
	if f.err != nil {
		return f, f.err
	}
	return f, f.rebuild()
}

// Flaws returns those of the objects that were read so far.
func (f *File) Flaws() Flaws { return f.lenient.Flaws }

// Work measures what a leniently read file has taken so far of time and of memory, in bytes read, inflated or allocated.
func (f *File) Work() int { return f.lenient.allowed - f.shared.budget + f.lenient.inflated }

// tolerate turns a fault into a flaw, unless it is a limit, and reports whether it did.
func (f *File) tolerate() bool {
	if f.err == nil || errors.Is(f.err, ErrLimit) {
		return false
	}
	if f.shared.budget < 0 {
		f.err = fmt.Errorf("%w: %w", ErrLimit, errOverBudget)
		return false
	}
	f.err, f.lenient.Damaged = nil, true
	return true
}

// readTable gathers the cross-references of all revisions into one table.
func (f *File) readTable() {
	s := f.scan(max(0, bytes.LastIndex(f.Data, []byte("startxref"))))
	offset := s.footer()
	// Downloads leave rubbish after the end. Objects there belong to an update that has lost its own end.
	if s.skipSpace(); offset < 0 || bytes.Contains(f.Data[s.at:], []byte(" obj")) {
		f.fail("%w", ErrBadEnd)
	}
	f.lenient.Unusual = f.lenient.Unusual || s.at != len(f.Data)
	var sections []section // newest first
	for seen := map[int]bool{}; offset >= 0 && f.err == nil; {
		if seen[offset] {
			f.fail("its revisions form a loop")
		}
		seen[offset] = true
		x := f.readSection(offset)
		if f.Trailer.Kind == Null {
			f.Trailer = x.trailer
		}
		// In a hybrid file the stream lists the objects that the table hides from old readers (ISO 32000-1, 7.5.8.4).
		if hidden := x.trailer.Entry("XRefStm").Int(); hidden >= 0 {
			sections = append(sections, f.readSection(hidden))
		}
		sections, offset = append(sections, x), x.trailer.Entry("Prev").Int()
	}
	for i := len(sections) - 1; i >= 0; i-- {
		for _, r := range sections[i].runs {
			for j := 0; j < r.count && f.spend(4); j++ {
				f.list(r.first+j, f.entry(sections[i], r, j))
			}
		}
	}
}

// list puts an object into the table. Some writers list those that they left out at offset 0.
func (f *File) list(number int, at entry) {
	l := f.lenient
	if at.kind == plain && at.place == 0 {
		at = entry{}
	}
	switch {
	case number < len(l.table):
		l.table[number] = at
	case at.kind == free:
	case number > MaxObjects:
		f.fail("%w: it has more than %d objects", ErrLimit, MaxObjects)
	default:
		const entrySize = 24
		f.spend(entrySize * (number + 1 - len(l.table)))
		l.table = append(append(l.table, make([]entry, number-len(l.table))...), at)
	}
}

// tableHolds reports whether every object is where the table says.
func (f *File) tableHolds() bool {
	table := f.lenient.table
	for number, at := range table {
		if s := f.scan(at.place); at.kind == plain && (s.natural() != number || s.natural() < 0 || !s.accept("obj")) {
			return false
		}
		if at.kind == packed && (at.place >= len(table) || table[at.place].kind != plain) {
			return false
		}
	}
	return len(table) > 0 && table[0].kind == free
}

// Objects yields every object of a leniently read file, and keeps none.
func (f *File) Objects() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for number := range f.lenient.table {
			if v := f.Peek(number); f.err != nil || v.Kind != Null && !yield(v) {
				return
			}
		}
	}
}

// Has reports whether a leniently read file lists an object.
func (f *File) Has(number int) bool {
	return number < len(f.lenient.table) && f.lenient.table[number].kind != free
}

// Peek is Object for what is needed only once: a leniently read file does not keep it.
func (f *File) Peek(number int) Value {
	if v, ok := f.objects[number]; ok && f.err == nil {
		return v
	}
	v := f.lenientObject(number)
	const parsingCost = 16 // what remains of valueCost once the memory is free again
	f.shared.budget += f.lenient.values * (valueCost - parsingCost)
	f.lenient.values = 0
	return v
}

// Unbound lifts the limit on work, and begins the count of inflated bytes anew. It is for a caller that has read every
// object within the limits, and from now on reads each at most once more.
func (f *File) Unbound() {
	const endless = math.MaxInt / 2
	f.lenient.allowed = endless + f.Work()
	f.shared.budget, f.lenient.inflated = endless, 0
}

func (f *File) lenientObject(number int) (v Value) {
	l := f.lenient
	if l.values = 0; !f.Has(number) || f.err != nil {
		return Value{}
	}
	if f.depth >= maxDependencies {
		l.Damaged = true
		return Value{}
	}
	f.depth++
	defer func() { f.depth-- }()
	if at := l.table[number]; at.kind == packed {
		v = f.lenientPacked(at, number)
	} else {
		s := f.scan(at.place)
		v = s.lenientObject()
	}
	if f.tolerate() || f.err != nil {
		return Value{}
	}
	if v.Kind == Reference {
		l.Unusual = true
		return v.Resolve()
	}
	v.Number = number
	return v
}

// lenientObject reads an indirect object to its end, and decrypts its strings.
func (s *scanner) lenientObject() Value {
	l := s.file.lenient
	number, generation := s.natural(), s.natural()
	s.accept("obj")
	l.Unusual = l.Unusual || generation > 0
	v := s.value(0)
	s.skipSpace()
	end := s.at
	if s.skipSpaceAndComments(); v.Kind == Dict && s.acceptStream() {
		l.Unusual = l.Unusual || s.data[end] == '%'
		v.Kind, v.Number = Stream, number
		values := l.values // reading the length may read another object
		_, *s = v.stored()
		s.accept("endstream")
		l.values = values
	}
	if s.skipSpaceAndComments(); !s.accept("endobj") {
		l.Damaged = true
	}
	if l.crypt != nil {
		l.crypt.decryptStrings(&v, number, generation)
	}
	return v
}

func (f *File) lenientPacked(at entry, number int) Value {
	c := f.container(at.place)
	index := at.index
	if index >= len(c.numbers) || c.numbers[index] != number {
		f.lenient.Damaged = true
		for index = 0; index < len(c.numbers) && c.numbers[index] != number && f.spend(1); index++ {
		}
		if index == len(c.numbers) {
			return Value{}
		}
	}
	f.lenient.Unusual = f.lenient.Unusual || index > math.MaxUint16 // which our cross-references cannot hold
	f.lenient.values = 0
	s := scanner{file: f, data: c.data, at: c.offsets[index]}
	return s.value(0)
}

func (f *File) container(number int) *container {
	l := f.lenient
	if c := l.containers[number]; c != nil {
		return c
	}
	c := new(container)
	l.containers[number] = c
	stream := f.Object(number)
	if c.data = stream.Data(); stream.Kind == Stream && stream.Entry("Filter").Kind != Null && !l.Unusual && !l.Encrypted {
		_, err := inflate(stream.Encoded(), len(c.data), len(c.data))
		l.Unusual = err != nil || stream.Entry("DecodeParms").Kind != Null || !stream.Get("Filter").only().Is("FlateDecode")
	}
	s, first := scanner{file: f, data: c.data}, stream.Get("First").Int()
	for range min(stream.Get("N").Int(), MaxObjects) {
		listed, offset := s.natural(), s.natural()
		if listed < 0 || offset < 0 || first < 0 || first+offset > len(c.data) || !f.spend(16) {
			break
		}
		c.numbers, c.offsets = append(c.numbers, listed), append(c.offsets, first+offset)
	}
	return c
}

// countValue bounds the memory that one object takes.
func (f *File) countValue() {
	if f.lenient.values++; f.lenient.values > maxObjectValues {
		f.fail("%w: one of its objects has more than %d parts", ErrLimit, maxObjectValues)
	}
}

// mendKeys keeps the pairs of a dictionary that begin with a name and, as viewers do, the last of a repeated key.
func mendKeys(items []Value) []Value {
	var pairs []Value
	places := map[string]int{}
	for i := 0; i+1 < len(items); i++ {
		if items[i].Kind != Name {
			continue
		}
		if at, repeated := places[items[i].Name()]; repeated {
			pairs[at+1] = items[i+1]
		} else {
			places[items[i].Name()], pairs = len(pairs), append(pairs, items[i], items[i+1])
		}
		i++
	}
	return pairs
}

// mendKeyword makes null of a word that is no number and no boolean.
func (f *File) mendKeyword(v *Value, word []byte) {
	switch string(word) {
	case "true", "false":
	case "endobj", "stream", "endstream", "obj":
		f.fail("an object is unfinished at byte %d", v.Offset)
	default:
		if !isNumber(word) {
			v.Kind, f.lenient.Damaged = Null, true
		}
	}
}

func isNumber(word []byte) bool {
	digits, points := 0, 0
	for i, c := range word {
		switch {
		case '0' <= c && c <= '9':
			digits++
		case c == '.':
			points++
		case i > 0 || c != '-' && c != '+':
			return false
		}
	}
	return digits > 0 && points <= 1
}

// acceptOddStream steps over the keyword "stream" and a line end that the standard does not allow there.
func (s *scanner) acceptOddStream() bool {
	if !s.accept("stream") {
		return false
	}
	s.file.lenient.Damaged = true
	for _, c := range []byte(" \r\n") {
		if s.at < len(s.data) && s.data[s.at] == c {
			s.at++
		}
	}
	return true
}

// lenientLength returns the length of the stream that begins here: as given, if "endstream" follows there.
func (s scanner) lenientLength(given int) int {
	rest := s.data[s.at:]
	if s.at += given; 0 <= given && given <= len(rest) && s.accept("endstream") {
		return given
	}
	s.file.lenient.Damaged = true
	end := bytes.Index(rest, []byte("endstream"))
	if end < 0 {
		s.file.spend(len(rest))
		s.file.fail("%w", ErrCutShort)
		return -1
	}
	s.file.spend(end)
	return len(bytes.TrimSuffix(bytes.TrimSuffix(rest[:end], []byte("\n")), []byte("\r")))
}
