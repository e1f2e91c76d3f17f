package typeset

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// appendPlain shapes text if it is all in the plain alphabet, with the result that the shaper would give.
func (s *Session) appendPlain(text string, style Style) bool {
	a := alphabets[style]()
	if cap(s.glyphs)-len(s.glyphs) < len(text) {
		s.glyphs = slices.Grow(s.glyphs, utf8.RuneCountInString(text))
	}
	glyphs := s.glyphs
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
			last.advance = a.glyphs[previous].advance + last.kerning
		}
		glyphs = glyphs[:len(glyphs)+1]
		g := &glyphs[len(glyphs)-1]
		*g = a.glyphs[current]
		if !current.isASCII() {
			g.slot = s.codes.slotOfLetter(a, current)
		}
		step := wrapSteps[context][a.classes[current]]
		context, g.flags, previous = step.context, step.flags, current
	}
	s.glyphs = glyphs
	return true
}

// wrapClass is a plain character's part in wrapping. Plain text wraps at the most usual of the places that UAX #14
// allows: after spaces, and after a dash or a slash within words. No line ends in a hyphen: see [fit].
type wrapClass uint8

const (
	otherClass wrapClass = iota
	letterClass
	digitClass
	spaceClass
	hyphenClass
	dividerClass // a word may wrap after it
	slashClass   // a divider that starts no line
	openingClass // ends no line
	closingClass // starts no line
	classCount
)

func wrapClassOf(r rune) wrapClass {
	switch {
	case r == ' ':
		return spaceClass
	case r == '/':
		return slashClass
	case r == '-':
		return hyphenClass
	case strings.ContainsRune("–—", r):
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

// wrapContext numbers the classes of the last two characters, a row of spaces counting as one.
type wrapContext uint8

type wrapStep struct {
	context wrapContext
	flags   glyphFlags
}

// wrapSteps is wrapFlags as a table, which spares the processor a guess at every character.
var wrapSteps = func() (steps [classCount * classCount][classCount]wrapStep) {
	for context := range classCount * classCount {
		earlier, last := context/classCount, context%classCount
		for class := range classCount {
			next := last*classCount + class
			if class == spaceClass && last == spaceClass {
				next = context
			}
			steps[context][class] = wrapStep{wrapContext(next), wrapFlags(earlier, last, class)}
		}
	}
	return steps
}()

func wrapFlags(earlier, last, class wrapClass) glyphFlags {
	betweenWords := last == spaceClass && earlier != openingClass && earlier != hyphenClass &&
		class != closingClass && class != slashClass && (earlier != dividerClass || class != dividerClass)
	withinWord := (last == dividerClass || last == slashClass) && class == letterClass && (earlier == letterClass || earlier == digitClass)
	switch {
	case class == spaceClass:
		return blank
	case betweenWords || withinWord:
		return wrapsBefore
	}
	return 0
}
