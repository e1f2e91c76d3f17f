package client

import (
	"encoding/json/jsontext"
	"fmt"
	"strconv"
)

// Value is the value of a fact or of a table's cell. The zero Value is null.
//
// None is made from a float, which cannot hold 219.90 or 9007199254740993 as they are written.
type Value struct {
	kind jsontext.Kind
	text string
}

// Text returns a text.
func Text(text string) Value { return Value{'"', text} }

// Number returns a number that appears exactly as written, such as "219.90". It must be a JSON number.
func Number(written string) Value { return Value{'0', written} }

// Int returns a whole number.
func Int[T ~int | ~int32 | ~int64](number T) Value {
	return Number(strconv.FormatInt(int64(number), 10))
}

// Bool returns a boolean, which is drawn as yes or no in the document's language.
func Bool(b bool) Value { return Value{'t', strconv.FormatBool(b)} }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	switch written := jsontext.Value(v.text); v.kind {
	case '"':
		return jsontext.AppendQuote(nil, v.text)
	case '0':
		if written.Kind() != '0' || !written.IsValid() {
			return nil, fmt.Errorf("%q is not a number written like 1234.50; send it as Text", v.text)
		}
		return written, nil
	case 't':
		return written, nil
	}
	return []byte("null"), nil
}

// UnmarshalJSON implements json.Unmarshaler, so that a Document can be stored and sent later.
func (v *Value) UnmarshalJSON(written []byte) error {
	switch kind := jsontext.Value(written).Kind(); kind {
	case '"':
		text, err := jsontext.AppendUnquote(nil, written)
		*v = Text(string(text))
		return err
	case '0':
		*v = Number(string(written))
	case 't', 'f':
		*v = Bool(kind == 't')
	case 'n':
		*v = Value{}
	default:
		return fmt.Errorf("a value is text, a number, a boolean or null, and cannot start with %v", kind)
	}
	return nil
}
