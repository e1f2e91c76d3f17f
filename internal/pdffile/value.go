package pdffile

import (
	"bytes"
	"encoding/hex"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Kind is the type of a PDF object (ISO 32000-1, 7.3).
type Kind uint8

const (
	Null    Kind = iota
	Keyword      // a number or a boolean
	String
	Name
	Array
	Dict
	Stream
	Reference
)

// Value is a PDF object, as a view of the bytes that spell it. The zero Value is null, and every method accepts it.
type Value struct {
	Kind       Kind
	generation uint16 // of an indirect object or a reference to one
	Raw        []byte // of a stream, its dictionary
	Offset     int    // of Raw in the file
	Number     int    // of an indirect object or a reference to one, else 0

	items []Value // of a dictionary, names and values in turn
	file  *File
}

// Resolve follows a reference.
func (v Value) Resolve() Value {
	if v.Kind != Reference {
		return v
	}
	object := v.file.Object(v.Number)
	if object.Kind != Null && object.generation != v.generation && v.file.lenient == nil {
		v.file.failGeneration(v.Number)
		return Value{}
	}
	return object
}

// Entries yields a dictionary's entries, with references not followed.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind != Dict && v.Kind != Stream || !v.file.spend(len(v.items)) {
			return
		}
		for i := 0; i < len(v.items) && yield(v.items[i].Name(), v.items[i+1]); i += 2 {
		}
	}
}

// Entry returns a dictionary's entry, with a reference not followed.
func (v Value) Entry(key string) Value {
	if v.Kind != Dict && v.Kind != Stream || !v.file.spend(len(v.Raw)/8) {
		return Value{}
	}
	for i := 0; i < len(v.items); i += 2 {
		if v.items[i].Is(key) {
			return v.items[i+1]
		}
	}
	return Value{}
}

// Get returns a dictionary's entry.
func (v Value) Get(key string) Value { return v.Entry(key).Resolve() }

// Items returns an array's elements, with references not followed.
func (v Value) Items() []Value {
	if v.Kind != Array || !v.file.spend(len(v.items)) {
		return nil
	}
	return v.items
}

// Int returns an integer that can be a size or an offset, or -1 for anything else.
func (v Value) Int() int { return natural(v.Raw) }

// Is reports whether v is that name.
func (v Value) Is(name string) bool { return v.Kind == Name && string(v.name()) == name }

// Name returns a name without its slash.
func (v Value) Name() string {
	if v.Kind != Name {
		return ""
	}
	return string(v.name())
}

func (v Value) name() []byte {
	raw := v.Raw[1:]
	if bytes.IndexByte(raw, '#') < 0 {
		return raw
	}
	var name []byte
	for i := 0; i < len(raw); i++ {
		c := raw[i]
		if c == '#' && i+2 < len(raw) {
			if code, err := strconv.ParseUint(string(raw[i+1:i+3]), 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		name = append(name, c)
	}
	return name
}

// Bytes returns the content of a string.
func (v Value) Bytes() []byte {
	if v.Kind != String || !v.file.spend(len(v.Raw)) {
		return nil
	}
	inner := v.Raw[1 : len(v.Raw)-1]
	if v.Raw[0] == '(' {
		return unescape(inner)
	}
	digits := bytes.Join(bytes.Fields(inner), nil)
	if len(digits)%2 == 1 {
		digits = append(digits, '0')
	}
	content, err := hex.AppendDecode(nil, digits)
	if err != nil && v.file.lenient != nil {
		v.file.lenient.Damaged = true
	} else if err != nil {
		v.file.fail("bad hexadecimal string at byte %d", v.Offset)
	}
	return content
}

// Text returns a string meant for people: UTF-16 by its mark, else UTF-8 if it can be, else PDFDocEncoding.
func (v Value) Text() string { return DecodeText(v.Bytes()) }

// DecodeText is Text for a string's bytes.
func DecodeText(raw []byte) string {
	if !hasByteOrderMark(raw) && !utf8.Valid(raw) {
		return decodePDFDoc(raw)
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	return string(text)
}

// unescape reads the inside of a literal string (7.3.4.2).
func unescape(raw []byte) []byte {
	content := make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		c := raw[i]
		if c == '\\' {
			i++ // the scanner saw to it that a backslash is never last
			c = raw[i]
			switch named := strings.IndexByte("nrtbf", c); {
			case named >= 0:
				c = "\n\r\t\b\f"[named]
			case c == '\r' && i+1 < len(raw) && raw[i+1] == '\n':
				i++
				continue
			case c == '\r' || c == '\n':
				continue
			case isOctal(c):
				c -= '0'
				for end := min(i+3, len(raw)); i+1 < end && isOctal(raw[i+1]); i++ {
					c = c<<3 | (raw[i+1] - '0')
				}
			}
		}
		content = append(content, c)
	}
	return content
}

func isOctal(c byte) bool { return '0' <= c && c <= '7' }
