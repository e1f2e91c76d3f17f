package typeset

import (
	"slices"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
)

func TestMoreLettersThanTheMainFontsHaveCodesForAreCopiedAsSent(t *testing.T) {
	var letters []rune
	for _, r := range alphabets[Regular]().runes {
		if unicode.IsLetter(r) {
			letters = append(letters, r)
		}
	}
	var lines []string
	for line := range slices.Chunk(letters, 30) {
		lines = append(lines, string(line))
	}
	for style := range styleCount {
		s := begin(t, "en")
		s.Shape("жщэ", Bold, 10) // another style takes the first codes
		assert.Equal(t, lines, copyOut(t, writePage(t, s, style, lines...)))
		assert.Greater(t, len(s.codes.fonts), int(styleCount))
	}
}
