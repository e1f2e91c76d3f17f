package evidence

import (
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// What an error repeats of the document is bounded, so that the answer to a bad request stays small.
const (
	maxPointerBytes = 1024
	maxQuotedBytes  = 64
)

// pointer returns the place of the current value.
func (t *tokens) pointer() jsontext.Pointer { return t.decoder.StackPointer() }

// addError notes something wrong with the current value.
func (t *tokens) addError(detail string) {
	if !t.stopped {
		t.addErrorAt(t.pointer(), detail)
	}
}

func (t *tokens) addErrorAt(at jsontext.Pointer, detail string) {
	if t.stopped {
		return
	}
	overlong := len(at) > maxPointerBytes
	if overlong {
		at, detail = at[:maxPointerBytes+1].Parent(), "under a member whose name is too long to show: "+detail
	}
	t.errs = append(t.errs, FieldError{Pointer: string(at), Detail: detail})
	if overlong || len(t.errs) == MaxErrors {
		t.stopped, t.kind = true, 0
	}
}

// stop notes an error after which reading on would only waste time and memory.
func (t *tokens) stop(detail string) {
	t.addError(detail)
	t.stopped, t.kind = true, 0
}

// mismatch notes that the current value has the wrong type, and passes over it.
func (t *tokens) mismatch(want string) {
	got := "null"
	switch t.kind {
	case '"':
		got = "text"
	case '0':
		got = "a number"
	case 't', 'f':
		got = "a boolean"
	case '{':
		got = "an object"
	case '[':
		got = "an array"
	}
	t.addError("must be " + want + ", not " + got)
	t.skip()
}

// isText reports whether the current value is text, and notes the error if not.
func (t *tokens) isText(want string) bool {
	if t.kind != '"' {
		t.mismatch(want)
		return false
	}
	return t.isUnicode()
}

// isUnicode reports whether the current string is valid, and notes the error if not.
func (t *tokens) isUnicode() bool {
	if !t.broken {
		return true
	}
	for rest := t.raw; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			t.addError(fmt.Sprintf("holds the byte 0x%02X, which is invalid UTF-8; encode the JSON as UTF-8", rest[0]))
			return false
		}
		rest = rest[size:]
	}
	t.addError(`holds half of a surrogate pair (\uD800 to \uDFFF); the text may have been cut in the middle of a character`)
	return false
}

// quoted returns the start of a text, safe to show in a message.
func quoted[T string | []byte](text T) string {
	if len(text) <= maxQuotedBytes {
		return strconv.Quote(string(text))
	}
	end := maxQuotedBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(string(text[:end]) + "…")
}
