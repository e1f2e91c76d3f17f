package typeset

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxMarks is more combining characters in a row than any script puts on one letter.
	maxMarks    = 8
	maxWarnings = 20
)

// reason is why a character is drawn as its code.
type reason string

const (
	notDrawable reason = "is a control, formatting or private-use character"
	noFont      reason = "is in none of the fonts"
	overflowing reason = "is one of a pile of marks that would cover other text"
)

// screen finds the characters that could hide or reorder text, or that PDF/A does not allow.
type screen struct {
	marks  int
	inFlag bool
}

func (s *screen) forbids(r rune) bool {
	const blackFlag, firstTag, cancelTag = '\U0001F3F4', '\U000E0020', '\U000E007F'
	isTag := r >= firstTag && r <= cancelTag
	if isTag && !s.inFlag {
		return true
	}
	s.inFlag = r == blackFlag || isTag && r != cancelTag
	switch {
	case r < unicode.MaxASCII || isEastAsianLetter(r):
		s.marks = 0
		return r < ' ' && r != '\t'
	case isTag || isInvisible(r) || unicode.IsMark(r):
		s.marks++
		return s.marks > maxMarks
	}
	s.marks = 0
	return isControl(r)
}

func isEastAsianLetter(r rune) bool {
	return r >= '\u3400' && r <= '\u9FFF' || r >= '\uAC00' && r <= '\uD7A3'
}

// isInvisible is true of ordinary characters that draw nothing: the soft hyphen, joiners, the zero-width space,
// direction marks and variation selectors.
func isInvisible(r rune) bool {
	return r == '\u00AD' || r == '\u034F' || r == '\u061C' || r >= '\u200B' && r <= '\u200F' || r == '\u2060' ||
		r >= '\u180B' && unicode.Is(unicode.Variation_Selector, r)
}

func isControl(r rune) bool {
	if unicode.IsLetter(r) {
		return r >= '\u115F' && unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Noncharacter_Code_Point, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// spell draws each character of text as its code, left to right whatever surrounds it.
func (s *Session) spell(text string, why reason, style Style, level uint8) {
	for _, r := range text {
		s.spelled.note(r, why)
		start := len(s.glyphs)
		var code [len("[U+10FFFF]")]byte
		s.appendPlain(string(fmt.Appendf(code[:0], "[%U]", r)), style)
		s.glyphs[start].flags |= wrapsBefore
		for i := start; i < len(s.glyphs); i++ {
			s.glyphs[i].level = level + level%2
		}
		// Without a boundary, codes in right-to-left text would run together from the left.
		s.glyphs = append(s.glyphs, glyph{level: level, flags: undrawn | inseparable})
	}
}

// spelledRunes is the first few characters that were drawn as their codes.
type spelledRunes struct {
	runes   []rune
	reasons []reason
	more    bool
}

func (s *spelledRunes) reset() { s.runes, s.reasons, s.more = s.runes[:0], s.reasons[:0], false }

func (s *spelledRunes) note(r rune, why reason) {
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
	for i, r := range s.spelled.runes {
		warnings = append(warnings, fmt.Sprintf("%U %s, and is drawn as [%[1]U]", r, s.spelled.reasons[i]))
	}
	if s.spelled.more {
		warnings = append(warnings, fmt.Sprintf("more characters than these %d are drawn as their codes", maxWarnings))
	}
	return warnings
}

func reasonForbidden(text string) reason {
	if strings.ContainsFunc(text, unicode.IsMark) {
		return overflowing
	}
	return notDrawable
}
