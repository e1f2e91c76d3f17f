package typeset

import "vidimus/pdf/typeset/truetype"

// Line is one line of a text.
type Line struct {
	Width float64 // in points, without the white space at its end
	RTL   bool    // whether its paragraph reads from the right

	runsOn bool // whether it ends within a word
	span
}

// rounding lets a text fit a width that was computed from its own.
const rounding = 0.01

// Break wraps a text to a width and appends its lines, of which there is at least one. A piece that is wider than a
// whole line is cut between two characters.
func (s *Session) Break(dst []Line, text Text, width float64) []Line {
	if !text.paragraphs && (text.Width <= width || text.start == text.end) {
		return append(dst, Line{Width: text.Width, RTL: text.RTL, span: text.span})
	}
	room := int(max(0, min(width*truetype.Em/text.size+rounding, 1<<30)))
	line := Line{RTL: text.RTL, span: text.span}
	for {
		count, units := fit(s.glyphs[line.start:text.end], room)
		line.end, line.Width = line.start+count, line.points(units)
		line.runsOn = !text.bidi && count > 0 && line.end < text.end && s.glyphs[line.end-1].inWord() && s.glyphs[line.end].inWord()
		dst = append(dst, line)
		if line.end == text.end {
			return dst
		}
		line.start = line.end
		if next := s.glyphs[line.start]; next.flags&endsParagraph != 0 {
			line.start++
			line.RTL = next.level%2 != 0
		}
	}
}

// fit counts the glyphs that go on one line, and measures them without the white space at their end.
//
// Readers take a hyphen at the end of a line for hyphenation, and drop it from the name, address or id that is copied.
// So there is no place to wrap after one, and a piece that must be cut is cut before its last hyphen that fits.
func fit(glyphs []glyph, room int) (count, width int) {
	type place struct{ count, width int }
	var wrap, beforeHyphen, cut place
	pen := 0
	for i := range glyphs {
		g := &glyphs[i]
		switch {
		case g.flags&endsParagraph != 0:
			return i, width
		case g.flags&wrapsBefore != 0:
			wrap = place{i, width}
		case g.flags&(inseparable|blank) == 0:
			cut = place{i, width}
			if g.isHyphen() && i > 0 && !glyphs[i-1].isHyphen() {
				beforeHyphen = cut
			}
		}
		pen += int(g.advance)
		if g.flags&blank != 0 {
			continue
		}
		if pen > room {
			for _, at := range [...]place{wrap, beforeHyphen, cut} {
				if at.count > 0 {
					return at.count, at.width
				}
			}
		}
		width = max(width, pen)
	}
	return len(glyphs), width
}
