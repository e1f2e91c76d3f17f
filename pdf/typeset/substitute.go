package typeset

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"vidimus/pdf/typeset/truetype"
)

const maxWarnings = 20

// reason is why a character is drawn as its code.
type reason string

const (
	notDrawable reason = "is a control, formatting or private-use character"
	noFont      reason = "is in none of the fonts"
	overflowing reason = "is one of a pile of marks that would cover other text"
	tooVaried   reason = "comes after more different characters than one document can hold"
)

func reasonForbidden(text string) reason {
	if strings.ContainsFunc(text, unicode.IsMark) {
		return overflowing
	}
	return notDrawable
}

// substitute draws each character of text as its code, but for plain letters, which need none.
func (s *Session) substitute(text string, why reason, style Style, level uint8) {
	a := alphabets[style]()
	for _, r := range text {
		if letter := a.letterOf(r); letter != 0 {
			s.glyphs = append(s.glyphs, glyph{slot: s.codes.slotOfLetter(a, letter), advance: a.glyphs[letter].advance, level: level})
			continue
		}
		s.substituted.note(r, why)
		// A code is two glyphs, "[U+20" and "2E]": few enough of either for any document, and little memory for each use.
		first, second := s.codePart(a, "[U+%02X", r>>8), s.codePart(a, "%02X]", r&0xFF)
		if level%2 != 0 {
			first, second = second, first
		}
		first.level, first.flags = level, wrapsBefore
		second.level, second.flags = level, inseparable
		s.glyphs = append(s.glyphs, first, second)
	}
}

type codePart struct {
	style  Style
	format string
	number rune
}

func (s *Session) codePart(a *alphabet, format string, number rune) glyph {
	part := codePart{a.style, format, number}
	g, known := s.substituted.parts[part]
	if !known {
		text := fmt.Sprintf(format, number)
		drawing := truetype.Glyph{From: a.face.Outlines}
		for _, r := range text {
			letter := a.symbols[a.letterOf(r)]
			drawing.Parts = append(drawing.Parts, truetype.Part{ID: letter.Parts[0].ID, X: drawing.Width})
			drawing.Width += letter.Width
		}
		g = glyph{slot: s.codes.slotOf(newSymbol(a.face, drawing, text)), advance: int16(drawing.Width)}
		if s.substituted.parts == nil {
			s.substituted.parts = map[codePart]glyph{}
		}
		s.substituted.parts[part] = g
	}
	return g
}

// substitutions is what a document drew as codes.
type substitutions struct {
	runes   []rune // the first few
	reasons []reason
	more    bool
	parts   map[codePart]glyph
}

func (s *substitutions) note(r rune, why reason) {
	switch {
	case slices.Contains(s.runes, r):
	case len(s.runes) == maxWarnings:
		s.more = true
	default:
		s.runes, s.reasons = append(s.runes, r), append(s.reasons, why)
	}
}

// Warnings names the characters that were drawn as their codes, in the order met.
func (s *Session) Warnings() []string {
	var warnings []string
	for i, r := range s.substituted.runes {
		warnings = append(warnings, fmt.Sprintf("%U %s, and is drawn as [%[1]U]", r, s.substituted.reasons[i]))
	}
	if s.substituted.more {
		warnings = append(warnings, fmt.Sprintf("more characters than these %d are drawn as their codes", maxWarnings))
	}
	return warnings
}
