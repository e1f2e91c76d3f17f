package evidence

import (
	"bytes"
	"encoding/json/jsontext"
	"unicode/utf8"
)

// tokens reads JSON one token at a time, and feeds each to the fingerprint.
type tokens struct {
	source    source
	uses      partUses
	body      []byte // the JSON, without a byte-order mark
	input     bytes.Buffer
	decoder   jsontext.Decoder
	maxDepth  int
	canonical canonicalizer
	unquoted  []byte

	// These spare most strings a search of their own.
	allUTF8   bool
	backslash int // where the next one stands, or the end of the body

	// The current token. Its kind is 0 once reading has stopped.
	kind     jsontext.Kind
	raw      []byte   // as written
	text     []byte   // a string without its quotes and escapes, else raw; valid until the next token
	broken   bool     // a string that is not Unicode
	repeated []string // at '}', the names that the object held more than once

	stopped bool
	syntax  *SyntaxError
	errs    []FieldError
}

func (t *tokens) reset(in source, maxDepth int) {
	t.source, t.body, t.maxDepth = in, bytes.TrimPrefix(in.json, []byte("\ufeff")), maxDepth
	t.input = *bytes.NewBuffer(t.body) // which the decoder reads in place
	// Both are refused here instead, so that one such error does not hide the others.
	t.decoder.Reset(&t.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	t.canonical.reset()
	if len(in.json) > MaxRequestBytes {
		t.stop(tooLarge)
		return
	}
	t.allUTF8 = utf8.Valid(t.body)
	t.findBackslash(0)
}

// next moves to the next value, or to the end of an array.
func (t *tokens) next() jsontext.Kind {
	if t.read(); t.source.parts != nil && t.usePart() {
		return t.kind
	}
	switch t.kind {
	case 0:
	case '{', '[':
		if t.canonical.begin(byte(t.kind)); len(t.canonical.open) > t.maxDepth {
			t.stop(tooDeep)
		}
	case ']':
		t.canonical.end(']', nil)
	default:
		t.canonical.scalar(t.tag(), t.text)
	}
	return t.kind
}

// nextItem moves to an array's next item, and reports whether there is one.
func (t *tokens) nextItem() bool {
	kind := t.next()
	return kind != ']' && kind != 0
}

// nextName moves to the name of an object's next member, and reports whether there is one.
func (t *tokens) nextName() bool {
	switch t.read() {
	case '"':
		if t.canonical.memberCount() == maxMembers {
			t.stop(tooManyNames)
			return false
		}
		if t.canonical.name(t.tag(), t.text); t.source.parts != nil {
			t.notePartName()
		}
		return true
	case '}':
		t.repeated = t.canonical.end('}', t.repeated[:0])
	}
	return false
}

// skip moves to the end of the current value.
func (t *tokens) skip() {
	switch t.kind {
	case '{':
		for t.nextName() {
			t.next()
			t.skip()
		}
	case '[':
		for t.nextItem() {
			t.skip()
		}
	}
}

func (t *tokens) read() jsontext.Kind {
	if t.stopped {
		return 0
	}
	var err error
	switch t.kind = t.decoder.PeekKind(); t.kind {
	case '{', '}', '[', ']':
		_, err = t.decoder.ReadToken()
	default:
		t.raw, err = t.decoder.ReadValue()
		t.text, t.broken = t.raw, false
	}
	if err != nil {
		t.malformed(err)
	} else if t.kind == '"' {
		t.unquote()
	}
	return t.kind
}

func (t *tokens) unquote() {
	t.text = t.raw[1 : len(t.raw)-1]
	if t.offset() <= t.backslash {
		t.broken = !t.allUTF8 && !utf8.Valid(t.text)
		return
	}
	t.findBackslash(t.offset())
	var err error
	t.unquoted, err = jsontext.AppendUnquote(grown(t.unquoted[:0], len(t.text)), t.raw)
	if t.broken = err != nil; !t.broken {
		t.text = t.unquoted
	}
}

func (t *tokens) findBackslash(from int) {
	t.backslash = len(t.body)
	if distance := bytes.IndexByte(t.body[from:], '\\'); distance >= 0 {
		t.backslash = from + distance
	}
}

func (t *tokens) tag() byte {
	if t.broken {
		return tagBroken
	}
	return byte(t.kind)
}

// offset returns where the current token ends in the body.
func (t *tokens) offset() int { return int(t.decoder.InputOffset()) }

// finish checks that nothing follows the value, and returns what was found wrong.
func (t *tokens) finish() error {
	if !t.stopped {
		if rest := bytes.TrimLeft(t.body[t.offset():], " \t\r\n"); len(rest) > 0 {
			t.syntax = syntaxError(t.body, len(t.body)-len(rest), "more follows the end of the JSON value; send one value only")
		}
		t.refuseUnusedParts()
	}
	switch {
	case t.syntax != nil:
		return t.syntax
	case len(t.errs) > 0:
		return &InvalidError{Errors: t.errs}
	}
	return nil
}
