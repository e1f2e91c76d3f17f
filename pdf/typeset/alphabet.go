package typeset

import (
	"sync"
	"sync/atomic"

	"vidimus/pdf/typeset/fonts"
	"vidimus/pdf/typeset/truetype"
)

// plainRanges is the plain alphabet: characters that the main faces draw with one glyph each, moved only by the
// kerning of a pair. Text in it needs no shaper. ASCII comes first.
var plainRanges = [][2]rune{
	{' ', '~'}, {'\u00A0', '¬'}, {'®', 'ž'}, {'Ơ', 'ơ'}, {'Ư', 'ư'}, {'Ș', 'ț'}, {'Ạ', 'ỹ'},
	{'Ά', 'Ά'}, {'Έ', 'Ί'}, {'Ό', 'Ό'}, {'Ύ', 'Ρ'}, {'Σ', 'ώ'},
	{'Ѐ', 'џ'}, {'Ґ', 'ґ'},
	{'–', '—'}, {'‘', '’'}, {'“', '„'}, {'•', '•'}, {'…', '…'}, {'€', '€'}, {'№', '№'},
}

const (
	asciiLetters    = '~' - ' ' + 1
	maxPlainLetters = 640
	lastPlainRune   = '№'
)

// letter numbers a character of the plain alphabet from 1. Any other is 0.
type letter uint16

const spaceLetter letter = 1

func (l letter) isASCII() bool { return l <= asciiLetters }

// alphabet is the plain alphabet in one style.
type alphabet struct {
	style   Style
	face    *fonts.Face
	letters [lastPlainRune + 1]letter
	runes   [maxPlainLetters]rune
	symbols [maxPlainLetters]*symbol
	glyphs  [maxPlainLetters]glyph // with a slot only if ASCII
	classes [maxPlainLetters]wrapClass
	// pairs holds what the shaper said of each pair met so far: twice its kerning, plus one.
	pairs [maxPlainLetters][maxPlainLetters]atomic.Int32
}

var alphabets = perStyle(newAlphabet)

// perStyle makes a value for each style when it is first asked for.
func perStyle[T any](build func(Style) T) (values [styleCount]func() T) {
	for style := range styleCount {
		values[style] = sync.OnceValue(func() T { return build(style) })
	}
	return values
}

func newAlphabet(style Style) *alphabet {
	a := &alphabet{style: style, face: style.faceOf(style.mainFamily())}
	next := spaceLetter
	for _, bounds := range plainRanges {
		for r := bounds[0]; r <= bounds[1]; r++ {
			id, found := a.face.Shaping.NominalGlyph(r)
			if !found {
				continue
			}
			width := a.face.Advance(id)
			drawing := truetype.Glyph{From: a.face.Outlines, Parts: []truetype.Part{{ID: uint16(id)}}, Width: width}
			a.letters[r], a.runes[next], a.glyphs[next].advance = next, r, int16(width)
			if next.isASCII() {
				a.glyphs[next].slot = slot{uint16(style), uint8(r)}
			}
			a.symbols[next], a.classes[next] = newSymbol(a.face, drawing, string(r)), wrapClassOf(r)
			next++
		}
	}
	return a
}

func (a *alphabet) letterOf(r rune) letter {
	if uint32(r) > lastPlainRune {
		return 0
	}
	return a.letters[r]
}

func (a *alphabet) space() *symbol { return a.symbols[spaceLetter] }

// learnKerning asks the shaper about a pair. Words are shaped one by one, so nothing kerns with a space.
func (a *alphabet) learnKerning(shaper *shaper, first, second letter) int32 {
	kerning := 0
	if first != spaceLetter && second != spaceLetter {
		output := shaper.run([]rune{a.runes[first], a.runes[second]}, mainShapeKey(a.face))
		kerning = a.face.Outlines.Scale(output.Pos[0].XAdvance) - int(a.glyphs[first].advance)
	}
	entry := int32(kerning)<<1 | 1
	a.pairs[first][second].Store(entry)
	return entry
}
