package typeset

import (
	"slices"
	"strings"
	"unicode"
)

// appendPlain shapes text if it is all in the plain alphabet, with the result that the shaper would give.
func (s *Session) appendPlain(text string, style Style) bool {
	a := alphabets[style]()
	glyphs := slices.Grow(s.glyphs, len(text))
	var previous letter
	var context wrapContext
	for _, r := range text {
		current := a.letterOf(r)
		if current == 0 {
			return false
		}
		if previous != 0 {
			pair := a.pairs[previous][current].Load()
			if pair == 0 {
				pair = a.learnKerning(&s.shaper, previous, current)
			}
			last := &glyphs[len(glyphs)-1]
			last.kerning = int16(pair >> 1)
			last.advance += last.kerning
		}
		glyphs = append(glyphs, glyph{
			slot:    s.codes.slotOfLetter(style, current, a.symbols[current]),
			advance: a.widths[current],
			flags:   context.next(a.classes[current]),
		})
		previous = current
	}
	s.glyphs = glyphs
	return true
}

// wrapClass is a plain character's part in wrapping. Plain text wraps at the most usual of the places that UAX #14
// allows: after spaces, and after a hyphen, a dash or a slash within words.
type wrapClass uint8

const (
	otherClass wrapClass = iota
	letterClass
	digitClass
	spaceClass
	dividerClass // a word may wrap after it
	slashClass   // a divider that starts no line
	openingClass // ends no line
	closingClass // starts no line
)

func wrapClassOf(r rune) wrapClass {
	switch {
	case r == ' ':
		return spaceClass
	case r == '/':
		return slashClass
	case strings.ContainsRune("-–—", r):
		return dividerClass
	case strings.ContainsRune("([{¡¿„«‘“", r):
		return openingClass
	case strings.ContainsRune(")]}!?,.:;»’”", r):
		return closingClass
	case unicode.IsLetter(r):
		return letterClass
	case unicode.IsDigit(r):
		return digitClass
	}
	return otherClass
}

// wrapContext is the classes of the last two characters, a row of spaces counting as one.
type wrapContext struct{ earlier, last wrapClass }

// next moves on by one character, and returns its flags.
func (c *wrapContext) next(class wrapClass) glyphFlags {
	earlier, last := c.earlier, c.last
	if class != spaceClass || last != spaceClass {
		c.earlier, c.last = last, class
	}
	switch {
	case class == spaceClass:
		return blank
	case last < spaceClass:
		return 0
	case last == spaceClass && earlier != openingClass && class != closingClass && class != slashClass,
		(last == dividerClass || last == slashClass) && class == letterClass && (earlier == letterClass || earlier == digitClass):
		return wrapsBefore
	}
	return 0
}
