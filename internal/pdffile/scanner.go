package pdffile

import (
	"bytes"
	"slices"
)

const (
	maxDepth = 64
	// valueCost is what one parsed value takes from a file's budget: about its size in memory.
	valueCost = 96
)

const (
	space = 1 + iota
	delimiter
)

var class = [256]uint8{
	0: space, '\t': space, '\n': space, '\f': space, '\r': space, ' ': space,
	'(': delimiter, ')': delimiter, '<': delimiter, '>': delimiter, '[': delimiter, ']': delimiter,
	'{': delimiter, '}': delimiter, '/': delimiter, '%': delimiter,
}

// scanner reads PDF syntax (ISO 32000-1, 7.2 and 7.3). Faults are left in its file.
type scanner struct {
	file *File
	data []byte
	at   int
}

func (s *scanner) skipSpace() {
	start := s.at
	for s.at < len(s.data) && class[s.data[s.at]] == space {
		s.at++
	}
	s.file.spend(s.at - start)
}

func (s *scanner) skipSpaceAndComments() {
	for s.skipSpace(); s.at < len(s.data) && s.data[s.at] == '%'; s.skipSpace() {
		start := s.at
		for s.at < len(s.data) && s.data[s.at] != '\n' && s.data[s.at] != '\r' {
			s.at++
		}
		s.file.spend(s.at - start)
	}
}

// accept steps over text if it comes next.
func (s *scanner) accept(text string) bool {
	s.skipSpace()
	found := bytes.HasPrefix(s.data[s.at:], []byte(text))
	if found {
		s.at += len(text)
	}
	return found
}

// word reads up to the next space or delimiter.
func (s *scanner) word() []byte {
	start := s.at
	for s.at < len(s.data) && class[s.data[s.at]] == 0 {
		s.at++
	}
	s.file.spend(s.at - start)
	return s.data[start:s.at]
}

func (s *scanner) natural() int {
	s.skipSpace()
	return natural(s.word())
}

// natural reads digits, or gives -1. With so few of them, sums and small multiples cannot overflow.
func natural(digits []byte) int {
	if len(digits) == 0 || len(digits) > 15 {
		return -1
	}
	n := 0
	for _, c := range digits {
		if c < '0' || c > '9' {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}

func (s *scanner) value(depth int) Value {
	s.skipSpaceAndComments()
	if s.at == len(s.data) || depth > maxDepth {
		s.file.fail("an object is unfinished or nested too deeply at byte %d", s.at)
	}
	if s.file.lenient != nil {
		s.file.countValue()
	}
	if !s.file.spend(valueCost) {
		return Value{}
	}
	v := Value{Offset: s.at, file: s.file}
	switch {
	case s.accept("/"):
		v.Kind = Name
		s.word()
	case s.accept("<<"):
		v.Kind, v.items = Dict, s.items(">>", depth)
		if fault := keyFault(v); fault != "" && s.file.lenient != nil {
			v.items, s.file.lenient.Damaged = mendKeys(v.items), true
		} else if fault != "" {
			s.file.fail(fault, v.Offset)
		}
	case s.accept("["):
		v.Kind, v.items = Array, s.items("]", depth)
	case s.data[s.at] == '(' || s.data[s.at] == '<':
		v.Kind = String
		s.skipString()
	default:
		s.keyword(&v)
	}
	if s.file.err != nil {
		return Value{}
	}
	v.Raw = s.data[v.Offset:s.at]
	return v
}

func (s *scanner) items(closing string, depth int) []Value {
	// Gathering on the file's stack first lets each list be allocated once, at its size.
	base := len(s.file.stack)
	for s.skipSpaceAndComments(); s.file.err == nil && !s.accept(closing); s.skipSpaceAndComments() {
		item := s.value(depth + 1)
		s.file.stack = append(s.file.stack, item)
	}
	items := slices.Clone(s.file.stack[base:])
	s.file.stack = s.file.stack[:base]
	return items
}

// keyFault finds a key that is no name, or is repeated: readers differ on which of the two counts.
func keyFault(dict Value) (format string) {
	keys := make([][]byte, 0, 24)
	for i := 0; i < len(dict.items); i += 2 {
		if dict.items[i].Kind != Name || i+1 == len(dict.items) {
			return "bad dictionary at byte %d"
		}
		keys = append(keys, dict.items[i].name())
	}
	slices.SortFunc(keys, bytes.Compare)
	if len(slices.CompactFunc(keys, bytes.Equal)) < len(keys) {
		return "the dictionary at byte %d repeats a key"
	}
	return ""
}

func (s *scanner) skipString() {
	rest := s.data[s.at:]
	end := -1
	if rest[0] == '<' {
		end = bytes.IndexByte(rest, '>')
	} else {
		for i, open := 0, 0; i < len(rest) && end < 0; i++ {
			switch rest[i] {
			case '\\':
				i++
			case '(':
				open++
			case ')':
				if open--; open == 0 {
					end = i
				}
			}
		}
	}
	if end < 0 {
		s.file.fail("the string at byte %d never ends", s.at)
		s.file.spend(len(rest))
	}
	s.at += end + 1
	s.file.spend(end + 1)
}

// keyword reads a number, a boolean, null or a reference.
func (s *scanner) keyword(v *Value) {
	word := s.word()
	if len(word) == 0 {
		s.file.fail("unexpected %q at byte %d", s.data[s.at], s.at)
	}
	if string(word) == "null" {
		return
	}
	v.Kind = Keyword
	if ahead, number := *s, natural(word); number >= 0 {
		if generation := ahead.natural(); generation >= 0 && ahead.accept("R") {
			s.at, v.Kind, v.Number, v.generation = ahead.at, Reference, number, s.file.generation(generation)
		}
	} else if s.file.lenient != nil {
		s.file.mendKeyword(v, word)
	}
}

// object reads an indirect object up to the end of its value or, for a stream, the start of its data.
func (s *scanner) object() Value {
	start := s.at
	number, generation := s.natural(), s.natural()
	if number < 0 || generation < 0 || !s.accept("obj") {
		s.file.fail("no object at byte %d", start)
	}
	v := s.value(0)
	if v.Kind == Reference {
		s.file.fail("object %d is only a reference", number)
		return Value{}
	}
	v.Number, v.generation = number, s.file.generation(generation)
	if v.Kind == Dict && s.acceptStream() {
		v.Kind = Stream
	}
	return v
}

func (s *scanner) acceptStream() bool {
	return s.accept("stream\n") || s.accept("stream\r\n") || s.file.lenient != nil && s.acceptOddStream()
}
