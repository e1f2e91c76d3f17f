package typeset

import (
	"slices"
	"unicode/utf8"

	"vidimus/pdf/typeset/truetype"
)

// narrowestCode keeps codes apart: poppler takes two that start within a tenth of an em for overprinting.
const narrowestCode = 105

// appendByCharacter shares a cluster's width among codes for its characters, and gives the first the whole drawing.
// Readers mishandle one code for several: they turn it around in right-to-left text, drop it if it is long, or
// misplace the spaces around it if it holds a mark. Only where the width runs out does the last code take the rest.
func appendByCharacter(clusters []cluster, c cluster, key shapeKey) []cluster {
	drawing, text := c.symbol.Glyph, c.symbol.text
	count := utf8.RuneCountInString(text)
	if count == 1 {
		return append(clusters, c)
	}
	count = min(count, max(1, drawing.Width/narrowestCode))
	share := drawing.Width / count
	others := share * (count - 1)
	drawing.Width -= others
	rightmost := count - 1
	if key.rtl {
		drawing, rightmost = moved(drawing, -others), 0
	}
	for i := range count {
		_, size := utf8.DecodeRuneInString(text)
		if i == count-1 && size < len(text) {
			text, size = fromTheLeft(text, key.rtl), len(text)
		}
		piece := cluster{symbol: newSymbol(key.face, drawing, text[:size]), continues: i > 0}
		if i == rightmost {
			piece.kerning = c.kerning
		}
		clusters = append(clusters, piece)
		drawing, text = truetype.Glyph{Width: share}, text[size:]
	}
	return clusters
}

// fromTheLeft puts characters in the order of the page, which is how readers expect to meet them.
func fromTheLeft(text string, rtl bool) string {
	if !rtl {
		return text
	}
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}
