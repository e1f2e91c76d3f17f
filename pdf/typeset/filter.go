package typeset

import "unicode"

const (
	// maxMarks is more combining characters in a row than any script puts on one letter.
	maxMarks = 8

	blackFlag = '\U0001F3F4'
	cancelTag = '\U000E007F'
)

// charFilter finds the characters that could hide or reorder text, or that PDF/A does not allow.
type charFilter struct {
	marks  int
	inFlag bool
}

func (s *charFilter) forbids(r rune) bool {
	if isTag(r) && !s.inFlag {
		return true
	}
	s.inFlag = r == blackFlag || isTag(r) && r != cancelTag
	switch {
	case r < unicode.MaxASCII || isEastAsianLetter(r):
		s.marks = 0
		return r < ' ' && r != '\t'
	case isTag(r) || isInvisible(r) || unicode.IsMark(r):
		s.marks++
		return s.marks > maxMarks
	}
	s.marks = 0
	return isControl(r)
}

// isTag is true of the characters that, after a black flag, name a region's flag.
func isTag(r rune) bool { return r >= '\U000E0020' && r <= cancelTag }

func isEastAsianLetter(r rune) bool {
	return r >= '\u3400' && r <= '\u9FFF' || r >= '\uAC00' && r <= '\uD7A3'
}

// isInvisible is true of ordinary characters that draw nothing: the soft hyphen, joiners, the zero-width space,
// direction marks, variation selectors and the Mongolian vowel separator.
func isInvisible(r rune) bool {
	return r == '\u00AD' || r == '\u034F' || r == '\u061C' || r >= '\u200B' && r <= '\u200F' || r == '\u2060' ||
		r == '\u180E' ||
		r >= '\u180B' && unicode.Is(unicode.Variation_Selector, r)
}

func isControl(r rune) bool {
	if unicode.IsLetter(r) {
		return r >= '\u115F' && unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Noncharacter_Code_Point, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}
