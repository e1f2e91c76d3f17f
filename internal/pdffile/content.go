package pdffile

import (
	"bytes"
	"math"
)

// Operators calls visit with each keyword of a content stream (ISO 32000-1, 7.8.2), numbers among them, until it
// returns false or a string never ends.
func Operators(content []byte, visit func(word []byte) bool) {
	s := scanner{file: &File{shared: &shared{budget: math.MaxInt}}, data: content}
	for s.skipSpaceAndComments(); s.at < len(content) && s.file.err == nil; s.skipSpaceAndComments() {
		switch c := content[s.at]; {
		case s.accept("<<"):
		case c == '(' || c == '<':
			s.skipString()
		case c == '/':
			s.at++
			s.word()
		case class[c] == delimiter:
			s.at++
		default:
			word := s.word()
			if !visit(word) {
				return
			}
			if string(word) == "ID" {
				s.skipInlineImage()
			}
		}
	}
}

// skipInlineImage steps to the first "EI" that stands alone and is followed by text, as viewers do.
func (s *scanner) skipInlineImage() {
	isBinary := func(r rune) bool { return r > '~' || r < ' ' && class[r] != space }
	for {
		next := bytes.Index(s.data[s.at:], []byte("EI"))
		if next < 0 {
			s.at = len(s.data)
			return
		}
		s.at += next + len("EI")
		after := s.data[s.at:min(s.at+8, len(s.data))]
		if len(after) == 0 || class[after[0]] == space && !bytes.ContainsFunc(after, isBinary) {
			return
		}
	}
}

// OpenSaves counts the operators q of a content stream that no Q closes.
func OpenSaves(content []byte) (open int) {
	Operators(content, func(word []byte) bool {
		if string(word) == "q" {
			open++
		} else if string(word) == "Q" && open > 0 {
			open--
		}
		return true
	})
	return open
}
