package evidence

import (
	"fmt"
	"strconv"
	"strings"
)

// SyntaxError says that a body is not JSON.
type SyntaxError struct {
	Line, Column int // counted from 1, the column in characters
	Detail       string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("malformed JSON at line %d, column %d: %s", e.Line, e.Column, e.Detail)
}

// InvalidError says that a body is JSON, but no valid document.
type InvalidError struct {
	Errors []FieldError // in the order they were met; at most MaxErrors
}

func (e *InvalidError) Error() string {
	lines := make([]string, len(e.Errors))
	for i, field := range e.Errors {
		lines[i] = field.String()
	}
	return "invalid document: " + strings.Join(lines, "; ")
}

// FieldError is one thing to fix. Its Detail may quote the document, so it does not belong in a log.
type FieldError struct {
	Pointer string `json:"pointer"` // RFC 6901, with members spelled as they were sent; empty for the whole body
	Detail  string `json:"detail"`
}

// String returns the error as one line that is safe to print.
func (f FieldError) String() string {
	switch {
	case f.Pointer == "":
		return f.Detail
	case strings.ContainsFunc(f.Pointer, func(r rune) bool { return !strconv.IsPrint(r) }):
		return strconv.Quote(f.Pointer) + ": " + f.Detail
	}
	return f.Pointer + ": " + f.Detail
}
