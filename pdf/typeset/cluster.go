package typeset

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/go-text/typesetting/harfbuzz"

	"vidimus/pdf/typeset/fonts"
	"vidimus/pdf/typeset/truetype"
)

// No cluster of any script reaches past these. One that does is a pile of marks, and would cover its neighbours.
const (
	highestInk = 1450
	lowestInk  = -900
	widestInk  = 16 * truetype.Em
)

// thickening is where copies of a regular outline are laid to make a bold one.
var thickening = [...]struct{ x, y int }{{-14, -10}, {14, -10}, {-14, 10}, {14, 10}}

var tab = &symbol{Glyph: truetype.Glyph{Width: truetype.Em}, text: "\t", key: "\t"}

// cluster is the smallest piece of a word that has both a drawing and a text of its own.
type cluster struct {
	symbol    *symbol
	fault     reason // why it cannot be drawn
	kerning   int16
	start     uint8 // in characters of the word
	continues bool  // whether it is part of the one before
}

// clustersOf gathers the shaper's glyphs by the characters that they came from.
func clustersOf(output *harfbuzz.Buffer, text string, v voice) []cluster {
	infos, positions := output.Info, output.Pos
	if v.rtl {
		slices.Reverse(infos)
		slices.Reverse(positions)
	}
	clusters := make([]cluster, 0, len(infos))
	for start := 0; text != ""; {
		count := 0
		for count < len(infos) && infos[count].Cluster == infos[0].Cluster {
			count++
		}
		end, size := start, len(text)
		if count < len(infos) {
			end = infos[count].Cluster
			size = bytesOf(text, end-start)
		}
		if v.rtl {
			slices.Reverse(infos[:count])
			slices.Reverse(positions[:count])
		}
		c := newCluster(infos[:count], positions[:count], text[:size], v.face)
		c.start = uint8(start)
		if v.rtl && c.fault == "" {
			clusters = appendByCharacter(clusters, c, v.face)
		} else {
			clusters = append(clusters, c)
		}
		infos, positions, text, start = infos[count:], positions[count:], text[size:], end
	}
	return clusters
}

func bytesOf(text string, runes int) int {
	for offset := range text {
		if runes == 0 {
			return offset
		}
		runes--
	}
	return len(text)
}

func newCluster(infos []harfbuzz.GlyphInfo, positions []harfbuzz.GlyphPosition, text string, face *fonts.Face) cluster {
	var c cluster
	drawing := truetype.Glyph{From: face.Outlines, Parts: make([]truetype.Part, len(infos))}
	var pen int32
	for i, info := range infos {
		if info.Glyph == 0 {
			c.fault = noFont
		}
		at := positions[i]
		drawing.Parts[i] = truetype.Part{ID: uint16(info.Glyph), X: face.Outlines.Scale(pen + at.XOffset), Y: face.Outlines.Scale(at.YOffset)}
		pen += at.XAdvance
	}
	drawing.Width = max(0, face.Outlines.Scale(pen))
	ink := drawing.Ink()
	switch {
	case drawing.Width == 0 && ink != truetype.Box{}:
		// A mark with nothing under it gets room of its own.
		drawing = moved(drawing, -ink.Left)
		drawing.Width = ink.Right - ink.Left
	case len(infos) == 1:
		// Kerning stays out of the symbol, so that a letter has one code whatever follows it.
		own := face.Advance(infos[0].Glyph)
		c.kerning, drawing.Width = int16(drawing.Width-own), own
	}
	if ink.Top > highestInk || ink.Bottom < lowestInk || max(drawing.Width, ink.Right-ink.Left) > widestInk {
		c.fault = overflowing
	}
	if face.Thicken {
		drawing = thickened(drawing)
	}
	c.symbol = newSymbol(face, drawing, text)
	return c
}

// appendByCharacter gives each character of a right-to-left cluster a code, and the last of them the drawing. Readers
// reverse such text character by character, and would turn a longer entry of the ToUnicode map around.
func appendByCharacter(clusters []cluster, c cluster, face *fonts.Face) []cluster {
	drawing, text := c.symbol.Glyph, c.symbol.text
	count := utf8.RuneCountInString(text)
	if count == 1 {
		return append(clusters, c)
	}
	share := drawing.Width / count
	for range count - 1 {
		_, size := utf8.DecodeRuneInString(text)
		clusters = append(clusters, cluster{
			symbol: newSymbol(face, truetype.Glyph{Width: share}, text[:size]), start: c.start, continues: c.continues, kerning: c.kerning,
		})
		text, c.continues, c.kerning = text[size:], true, 0
		drawing.Width -= share
	}
	c.symbol = newSymbol(face, drawing, text)
	return append(clusters, c)
}

func moved(drawing truetype.Glyph, x int) truetype.Glyph {
	for i := range drawing.Parts {
		drawing.Parts[i].X += x
	}
	return drawing
}

func thickened(drawing truetype.Glyph) truetype.Glyph {
	parts := make([]truetype.Part, 0, len(thickening)*len(drawing.Parts))
	for _, part := range drawing.Parts {
		for _, by := range thickening {
			parts = append(parts, truetype.Part{ID: part.ID, X: part.X + by.x, Y: part.Y + by.y})
		}
	}
	drawing.Parts = parts
	return drawing
}

func newSymbol(face *fonts.Face, drawing truetype.Glyph, text string) *symbol {
	key := binary.AppendUvarint(make([]byte, 0, 64), face.ID)
	key = binary.AppendVarint(key, int64(drawing.Width))
	key = binary.AppendUvarint(key, uint64(len(drawing.Parts)))
	for _, part := range drawing.Parts {
		key = binary.AppendUvarint(key, uint64(part.ID))
		key = binary.AppendVarint(binary.AppendVarint(key, int64(part.X)), int64(part.Y))
	}
	return &symbol{Glyph: drawing, text: text, key: string(append(key, text...))}
}
