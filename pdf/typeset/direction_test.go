package typeset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// In these tests A to D stand for Hebrew letters, so that the source reads the same in every editor.
var (
	toHebrew   = strings.NewReplacer("A", "א", "B", "ב", "C", "ג", "D", "ד")
	fromHebrew = strings.NewReplacer("א", "A", "ב", "B", "ג", "C", "ד", "D")
)

func TestOrderOnThePage(t *testing.T) {
	s := begin(t, "en")
	for sent, want := range map[string]string{
		"AB CD":                 "DC BA",
		"order 12 AB CD ok":     "order 12 DC BA ok",
		"order AB 12 paid":      "order 12 BA paid",
		"order AB 12% paid":     "order 12% BA paid",
		"AB $1,200.50 paid":     "paid $1,200.50 BA",
		"at AB 1.5, 2 ok 3":     "at 2 ,1.5 BA ok 3",
		"at \u0661\u0662 AB ok": "at BA \u0661\u0662 ok",
		"order AB (CD) ok":      "order )DC( BA ok",
		"order AB (paid)":       "order BA (paid)",
		"AB (paid) 12.5!":       "!12.5 )paid( BA",
		"AB file(1) CD":         "DC file(1) BA",
		"\u200Fok AB":           "BA ok\u200F",
		"12 +34":                "12 +34",
		"AB\u202E\u2066CD":      "DC[U+2066][U+202E]BA",
		"ab\u202Ecd AB":         "ab[U+202E]cd BA",
	} {
		assert.Equal(t, want, fromHebrew.Replace(fromLeft(s, s.Shape(toHebrew.Replace(sent), Regular, 10))), sent)
	}
}

func TestBracketsAreMirroredFromTheRight(t *testing.T) {
	s := begin(t, "en")
	opening := s.glyphs[s.Shape(toHebrew.Replace("(A)"), Regular, 10).start:][:1]
	closing := s.glyphs[s.Shape(")", Regular, 10).start:][:1]
	assert.Equal(t, "(", textOf(s, opening))
	assert.Equal(t, symbolOf(s, closing[0]).Parts, symbolOf(s, opening[0]).Parts)
}

func TestEachParagraphHasItsOwnDirection(t *testing.T) {
	s := begin(t, "ar")
	text := s.Shape(toHebrew.Replace("1 AB ok\nok AB\n12:30"), Regular, 10)
	lines := s.Break(nil, text, 100)
	require.Len(t, lines, 3)
	assert.Equal(t, []bool{true, true, false, false}, []bool{text.RTL, lines[0].RTL, lines[1].RTL, lines[2].RTL})
}

func TestJoinedTextsCannotReorderEachOther(t *testing.T) {
	s := begin(t, "en")
	join := func(rtl bool, parts ...string) Text {
		var texts []Text
		for _, part := range parts {
			texts = append(texts, s.Shape(toHebrew.Replace(part), Regular, 10))
		}
		return s.Join(rtl, texts...)
	}
	assert.Equal(t, "by BA 12 DC", fromHebrew.Replace(fromLeft(s, join(false, "by ", "AB", " 12 ", "CD"))))
	assert.Equal(t, "BADC", fromHebrew.Replace(fromLeft(s, join(false, "AB", "", "CD"))))
	assert.Equal(t, "cd ab! :BA", fromHebrew.Replace(fromLeft(s, join(true, "AB: ", "ab!", " ", "cd"))))
	assert.Len(t, s.Break(nil, join(false, "sealed ", "by"), 35), 2)
	assert.Equal(t, s.Shape("sealed", Regular, 10).Width, join(false, "sealed ", "by").MinWidth)
}
