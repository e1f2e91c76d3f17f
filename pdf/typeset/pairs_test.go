//go:build !race

package typeset

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A million pairs on one goroutine: the race detector would find nothing in them, and take most of a minute.
func TestEveryPlainPairIsSetAsByTheShaper(t *testing.T) {
	for style := range styleCount {
		s, a := begin(t, "en"), alphabets[style]()
		letters := lettersOf(a)[1:]
		for i, first := range letters {
			row := []rune{first}
			for _, second := range letters[i:] {
				row = append(row, second, first)
			}
			mark := s.Mark()
			require.True(t, s.appendPlain(string(row), style))
			shaped := s.shaper.run(row, mainShapeKey(a.face))
			require.Len(t, shaped.Info, len(row))
			for i, g := range s.glyphs[mark:] {
				at := shaped.Pos[i]
				if uint16(shaped.Info[i].Glyph) != symbolOf(s, g).Parts[0].ID || at.XAdvance != int32(g.advance) || at.XOffset != 0 || at.YOffset != 0 {
					t.Fatalf("style %d: %q differs", style, string(row[max(0, i-1):min(len(row), i+2)]))
				}
			}
			s.Release(mark)
		}
	}
}
