package truetype

import (
	"bytes"
	"math"
	"testing"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/gofont/goregular"
)

func read(t testing.TB, content []byte) (*Outlines, *font.Face) {
	t.Helper()
	file, err := ot.NewLoader(bytes.NewReader(content))
	require.NoError(t, err)
	outlines, err := ReadOutlines(file)
	require.NoError(t, err)
	parsed, err := font.NewFont(file)
	require.NoError(t, err)
	return outlines, font.NewFace(parsed)
}

func segmentsOf(t *testing.T, face *font.Face, r rune) []ot.Segment {
	t.Helper()
	id, found := face.NominalGlyph(r)
	require.True(t, found)
	return face.GlyphData(id).(font.GlyphOutline).Segments
}

func TestAWrittenFontHasItsSourcesOutlinesScaledAndPlaced(t *testing.T) {
	outlines, source := read(t, goregular.TTF)
	letters := []rune("a@ÅŻж")
	glyphs := []Glyph{{Width: 250}}
	for _, r := range letters {
		id, _ := source.NominalGlyph(r)
		glyphs = append(glyphs, Glyph{From: outlines, Parts: []Part{{ID: uint16(id), X: 30, Y: -200}}, Width: 600})
	}
	program, _ := new(Writer).AppendFont([]byte("before"), 'A', glyphs)
	program = program[len("before"):]
	assert.EqualValues(t, fileChecksum, checksum(program))

	_, written := read(t, program)
	assert.Empty(t, segmentsOf(t, written, symbolBase+'A'))
	assert.EqualValues(t, 250, written.HorizontalAdvance(1))
	for i, r := range letters {
		want, got := segmentsOf(t, source, r), segmentsOf(t, written, symbolBase+'B'+rune(i))
		require.Len(t, got, len(want))
		for j := range want {
			assert.InDelta(t, want[j].Args[0].X*Em/2048+30, got[j].Args[0].X, 1)
			assert.InDelta(t, want[j].Args[0].Y*Em/2048-200, got[j].Args[0].Y, 1)
		}
	}
}

func TestACubicCurveKeepsItsShape(t *testing.T) {
	const radius, handle = 500, 276 // a quarter of a circle
	entry := entryOf([]ot.Segment{
		{Op: ot.SegmentOpMoveTo, Args: [3]ot.SegmentPoint{{X: radius}}},
		{Op: ot.SegmentOpCubeTo, Args: [3]ot.SegmentPoint{{X: radius, Y: handle}, {X: handle, Y: radius}, {Y: radius}}},
	})
	outlines := &Outlines{glyf: entry, offsets: []uint32{0, uint32(len(entry))}, scale: 1}
	program, _ := new(Writer).AppendFont(nil, 'A', []Glyph{{From: outlines, Parts: []Part{{}}}})
	_, written := read(t, program)
	curves := 0
	for _, segment := range segmentsOf(t, written, symbolBase+'A') {
		if end := segment.Args[1]; segment.Op == ot.SegmentOpQuadTo {
			assert.InDelta(t, radius, math.Hypot(float64(end.X), float64(end.Y)), 1)
			curves++
		}
	}
	assert.Equal(t, curvesPerCubic, curves)
}

// Whatever the check at reading lets through, writing must survive.
func FuzzGlyphEntry(f *testing.F) {
	outlines, _ := read(f, goregular.TTF)
	f.Add(outlines.entry(36))
	f.Add(appendWords(nil, -1, 0, 0, 9, 9, wordArguments|moreComponents, 0, 5, 5, uniformScale, 0, 0, scaleOne))
	f.Fuzz(func(t *testing.T, entry []byte) {
		o := &Outlines{glyf: entry, offsets: []uint32{0, uint32(len(entry))}, scale: 1}
		if o.wellFormed(entry) {
			program, _ := new(Writer).AppendFont(nil, 'A', []Glyph{{From: o, Parts: []Part{{}}}})
			assert.EqualValues(t, fileChecksum, checksum(program))
		}
	})
}
