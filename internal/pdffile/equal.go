package pdffile

import (
	"bytes"
	"slices"
)

// Equal reports whether two values mean the same, however they are spelled. References are compared, not followed.
func Equal(a, b Value) bool {
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case Null:
		return true
	case Dict:
		return EqualBut(a, b)
	case Array:
		return slices.EqualFunc(a.Items(), b.Items(), Equal)
	case String:
		return bytes.Equal(a.Bytes(), b.Bytes())
	case Name:
		return a.Name() == b.Name()
	case Keyword:
		return bytes.Equal(trimFraction(a.Raw), trimFraction(b.Raw))
	case Reference:
		return slices.EqualFunc(bytes.Fields(a.Raw), bytes.Fields(b.Raw), bytes.Equal)
	}
	return false
}

// trimFraction spells 842.00 as 842.
func trimFraction(number []byte) []byte {
	if bytes.IndexByte(number, '.') < 0 {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}

// EqualBut reports whether two dictionaries are Equal in all but the given keys. Null counts as an empty one.
func EqualBut(a, b Value, keys ...string) bool {
	if a.Kind != Dict && a.Kind != Null || b.Kind != Dict && b.Kind != Null {
		return false
	}
	for key, value := range a.Entries() {
		if !slices.Contains(keys, key) && !Equal(value, b.Entry(key)) {
			return false
		}
	}
	for key, value := range b.Entries() {
		if !slices.Contains(keys, key) && value.Kind != Null && a.Entry(key).Kind == Null {
			return false
		}
	}
	return true
}
