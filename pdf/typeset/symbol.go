package typeset

import (
	"encoding/binary"

	"vidimus/pdf/typeset/fonts"
	"vidimus/pdf/typeset/truetype"
)

// symbol is what a code stands for: a drawing, and the text that copying it gives.
type symbol struct {
	truetype.Glyph
	text string
	key  string // equal only for equal symbols
}

var tab = &symbol{Glyph: truetype.Glyph{Width: truetype.Em}, text: "\t", key: "\t"}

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

// emboldenOffsets is where copies of a regular outline are laid to make a bold one.
var emboldenOffsets = [...]struct{ x, y int }{{-14, -10}, {14, -10}, {-14, 10}, {14, 10}}

func emboldened(drawing truetype.Glyph) truetype.Glyph {
	parts := make([]truetype.Part, 0, len(emboldenOffsets)*len(drawing.Parts))
	for _, part := range drawing.Parts {
		for _, by := range emboldenOffsets {
			parts = append(parts, truetype.Part{ID: part.ID, X: part.X + by.x, Y: part.Y + by.y})
		}
	}
	drawing.Parts = parts
	return drawing
}

func moved(drawing truetype.Glyph, x int) truetype.Glyph {
	for i := range drawing.Parts {
		drawing.Parts[i].X += x
	}
	return drawing
}
