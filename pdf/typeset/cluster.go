package typeset

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode"

	"github.com/go-text/typesetting/harfbuzz"

	"vidimus/pdf/typeset/fonts"
	"vidimus/pdf/typeset/truetype"
)

// A cluster of this many marks that reaches this far is a pile, and would cover the lines around it.
const (
	pileMarks  = 4
	highestInk = 1450
	lowestInk  = -1000
)

// widestCluster keeps lengths within a font's 16 bits.
const widestCluster = 16 * truetype.Em

// cluster is the smallest piece of a word that has both a drawing and a text of its own.
type cluster struct {
	symbol     *symbol
	undrawable reason // why it cannot be drawn
	kerning    int16
	start      uint8 // in characters of the word
	continues  bool  // whether it is part of the one before
}

// appendClusters gathers the shaper's glyphs by the characters that they came from.
func (s *shaper) appendClusters(clusters []cluster, output *harfbuzz.Buffer, text string, cache *shapeCache) []cluster {
	infos, positions := output.Info, output.Pos
	if cache.rtl {
		slices.Reverse(infos)
		slices.Reverse(positions)
	}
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
		if cache.rtl {
			slices.Reverse(infos[:count])
			slices.Reverse(positions[:count])
		}
		for _, c := range s.clustersOfGlyphs(infos[:count], positions[:count], text[:size], cache) {
			c.start = uint8(start)
			clusters = append(clusters, c)
		}
		infos, positions, text, start = infos[count:], positions[count:], text[size:], end
	}
	return clusters
}

// clustersOfGlyphs takes glyphs that came from the same characters.
func (s *shaper) clustersOfGlyphs(infos []harfbuzz.GlyphInfo, positions []harfbuzz.GlyphPosition, text string, cache *shapeCache) []cluster {
	s.clusterKey = appendClusterKey(s.clusterKey[:0], infos, positions, text)
	clusters, known := cache.clusters[string(s.clusterKey)]
	if known {
		return clusters
	}
	if c := newCluster(infos, positions, strings.Clone(text), cache.face); c.undrawable == "" {
		clusters = appendByCharacter(nil, c, cache.shapeKey)
	} else {
		clusters = []cluster{c}
	}
	cache.clusters[string(s.clusterKey)] = clusters
	s.cached += len(clusters)
	return clusters
}

// appendClusterKey appends all that newCluster reads, but for the face.
func appendClusterKey(key []byte, infos []harfbuzz.GlyphInfo, positions []harfbuzz.GlyphPosition, text string) []byte {
	key = binary.AppendUvarint(key, uint64(len(infos)))
	for i := range infos {
		at := &positions[i]
		for _, number := range [...]int32{int32(infos[i].Glyph), at.XOffset, at.YOffset, at.XAdvance} {
			key = binary.AppendVarint(key, int64(number))
		}
	}
	return append(key, text...)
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
		if !face.Outlines.Has(info.Glyph) {
			c.undrawable = noFont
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
	if isPile(text, ink) || max(drawing.Width, ink.Right-ink.Left) > widestCluster {
		c.undrawable = overflowing
	}
	if face.Embolden {
		drawing = emboldened(drawing)
	}
	c.symbol = newSymbol(face, drawing, text)
	return c
}

func isPile(text string, ink truetype.Box) bool {
	if ink.Top <= highestInk && ink.Bottom >= lowestInk {
		return false
	}
	marks := 0
	for _, r := range text {
		if unicode.IsMark(r) {
			marks++
		}
	}
	return marks >= pileMarks
}
