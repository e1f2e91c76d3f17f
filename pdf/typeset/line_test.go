package typeset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWrapping(t *testing.T) {
	for name, test := range map[string]struct {
		width float64
		lines []string
	}{
		"at spaces":                        {50, []string{"one two ", "three four"}},
		"not after a hyphen":               {80, []string{"it is ", "counter-signed"}},
		"nor after one in other scripts":   {80, []string{"ա is ", "counter-signed"}},
		"nor after a hyphen and a space":   {45, []string{"Milan ", "- Rome"}},
		"a long word before its hyphen":    {50, []string{"counter", "-signed"}},
		"a row of hyphens anywhere":        {10, []string{"---", "---"}},
		"after a dash":                     {50, []string{"London–", "Rome"}},
		"after a slash":                    {70, []string{"example.com/", "verify"}},
		"not within a date":                {60, []string{"on ", "2026-11-16"}},
		"not at a no-break space":          {45, []string{"a ", "10\u00A0years"}},
		"not before French punctuation":    {35, []string{"a ", "signé !"}},
		"a digest anywhere":                {30, []string{"01234", "56789", "01"}},
		"a long word on a line of its own": {30, []string{"a ", "01234", "567 b"}},
		"Chinese, but not before a stop":   {40, []string{"本书面记", "录确认", "签。署"}},
		"Thai between syllables":           {45, []string{"เอกสารนี้", "ได้รับการ", "และยืนยัน"}},
		"at a zero-width space":            {40, []string{"ភាសា\u200B", "ភាសា"}},
		"never within a cluster":           {1, []string{"e\u0301", "क्षि", "👩\u200D👩\u200D👧", "[U+0007]"}},
		"never within lam-alef":            {1, []string{"لا", "بَ"}},
	} {
		t.Run(name, func(t *testing.T) {
			text := strings.ReplaceAll(strings.Join(test.lines, ""), "[U+0007]", "\a")
			assert.Equal(t, test.lines, wrap(begin(t, "en"), text, test.width))
		})
	}
}

func TestEveryKindOfLineBreakEndsALine(t *testing.T) {
	s := begin(t, "en")
	assert.Equal(t, []string{"a", "b", "c", "", "d", "e", "f", "g", "h\ti", ""},
		wrap(s, "a\nb\r\nc\r\rd\u2028e\u2029f\u0085g\vh\ti\f", 100))
	assert.Empty(t, s.Warnings())
}

func TestEmptyTextHasOneEmptyLine(t *testing.T) {
	s := begin(t, "en")
	assert.Equal(t, []string{""}, wrap(s, "", 100))
	assert.Equal(t, "BT ET\n", string(s.Draw(nil, s.Break(nil, Text{}, -1), Frame{})))
}

func TestWidths(t *testing.T) {
	s := begin(t, "en")
	text := s.Shape("aa bbbb  \nccc dd e", Mono, 10)
	assert.InDelta(t, 8*6, text.Width, 1e-9)
	assert.InDelta(t, 4*6, text.MinWidth, 1e-9)
	assert.InDelta(t, 4*3, text.Sized(5).MinWidth, 1e-9)
	assert.Len(t, s.Break(nil, text.Sized(5), 8*3), 2)
}

func TestDrawing(t *testing.T) {
	s := begin(t, "en")
	assert.Equal(t, "BT 68.5 700 Td/T2 10 Tf[(AV \\(a\\\\\\) /ByteRange[)]TJ\nET\n",
		string(s.Draw(nil, s.Break(nil, s.Shape("AV (a\\) /ByteRange[", Mono, 10), 200), Frame{X: 68.5, Baseline: 700})))

	kerned := s.Break(nil, s.Shape("AV\nA", Regular, 10), 100)
	assert.Equal(t, "BT 88.01 50 Td/T0 10 Tf[(A)40(V)]TJ\n5.6 -12.05 Td[(A)]TJ\nET\n",
		string(s.Draw(nil, kerned, Frame{Baseline: 50, Width: 100, Leading: 12.05, Align: Right})))
}

func TestReleaseKeepsWhatWasShapedBefore(t *testing.T) {
	s := begin(t, "en")
	kept := s.Shape("Wójcik", Regular, 10)
	mark := s.Mark()
	s.Shape("张伟", Regular, 10)
	s.Release(mark)
	s.Shape("Ελένη", Regular, 10)
	assert.Equal(t, "Wójcik", fromLeft(s, kept))
	assert.Len(t, s.glyphs, 11)
}
