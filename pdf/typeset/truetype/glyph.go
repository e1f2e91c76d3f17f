package truetype

// Glyph is a glyph to be written: any number of a font's outlines, each at its own place.
type Glyph struct {
	From  *Outlines
	Parts []Part
	Width int
}

// Part is one outline, moved from the glyph's origin.
type Part struct {
	ID   uint16
	X, Y int
}

// Box bounds some ink. The zero Box holds none.
type Box struct{ Left, Bottom, Right, Top int }

// Ink bounds all that the glyph draws.
func (g Glyph) Ink() Box {
	var ink Box
	for _, part := range g.Parts {
		if entry := g.From.entry(part.ID); len(entry) > 0 {
			edge := func(at int) int { return g.From.Scale(int32(int16(be.Uint16(entry[at:])))) }
			ink = ink.union(Box{edge(2) + part.X, edge(4) + part.Y, edge(6) + part.X, edge(8) + part.Y})
		}
	}
	return ink
}

func (b Box) union(c Box) Box {
	switch {
	case b == Box{}:
		return c
	case c == Box{}:
		return b
	}
	return Box{min(b.Left, c.Left), min(b.Bottom, c.Bottom), max(b.Right, c.Right), max(b.Top, c.Top)}
}

// isVerbatim reports whether the glyph is one outline just as its font has it.
func (g Glyph) isVerbatim() bool {
	return len(g.Parts) == 1 && g.Parts[0].X == 0 && g.Parts[0].Y == 0 && g.From.scale == 1
}
