package evidence

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"unicode/utf8"
)

// malformed stops at the decoder's error.
func (t *tokens) malformed(err error) {
	offset, detail := len(t.body), err.Error()
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, detail = min(offset, int(syntactic.ByteOffset)), syntactic.Err.Error()
	}
	switch {
	case errors.Is(err, io.EOF):
		detail = "the body is empty"
	case errors.Is(err, io.ErrUnexpectedEOF):
		detail = "the JSON ends too early; it may have been cut off"
	case bytes.HasPrefix(t.body, []byte("\x1f\x8b")):
		detail = "the body is compressed with gzip; send the JSON as it is"
	case bytes.HasPrefix(t.body, []byte("%PDF-")):
		detail = `the body is a PDF; send it as a part beside the JSON, which names it under "files", or give it to vidimus seal`
	case bytes.IndexByte(t.body[:min(len(t.body), 4)], 0) >= 0:
		detail = "the body is not UTF-8 text; if it was saved as UTF-16 or \"Unicode\", save it as UTF-8"
	default:
		detail += syntaxHint(t.body[offset:])
	}
	t.syntax = syntaxError(t.body, offset, detail)
	t.stopped, t.kind = true, 0
}

func syntaxError(body []byte, offset int, detail string) *SyntaxError {
	before := body[:offset]
	return &SyntaxError{
		Line:   1 + bytes.Count(before, []byte("\n")),
		Column: 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]),
		Detail: detail,
	}
}

// syntaxHints name the habits of other languages by what stands at the place of the error.
var syntaxHints = []struct {
	starts []string
	hint   string
}{
	{[]string{"//", "/*", "#"}, "JSON has no comments"},
	{[]string{"```"}, "remove the Markdown fence around the JSON"},
	{[]string{"'", "“", "”"}, `text goes between straight double quotes (")`},
	{[]string{"NaN", "Infinity"}, "JSON has no such number; send null or text"},
	{[]string{"True", "False", "None", "undefined"}, "JSON has only true, false and null"},
	{[]string{"\n", "\r", "\t"}, `within text, write a line break as \n and a tab as \t`},
}

func syntaxHint(rest []byte) string {
	for _, known := range syntaxHints {
		for _, start := range known.starts {
			if bytes.HasPrefix(rest, []byte(start)) {
				return "; " + known.hint
			}
		}
	}
	if after, found := bytes.CutPrefix(rest, []byte(",")); found {
		if after = bytes.TrimSpace(after); len(after) > 0 && (after[0] == '}' || after[0] == ']') {
			return "; no comma may follow the last entry"
		}
	}
	return ""
}
