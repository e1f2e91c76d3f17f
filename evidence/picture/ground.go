package picture

import "image/color"

// The greys that a picture is drawn on when its ink would not show on paper.
var (
	darkGround = color.Gray{Y: 0x30}
	midGround  = color.Gray{Y: 0x78} // white and black both have a contrast of over 4 to 1 on it
)

// By how many of the 255 levels ink must differ from its ground to be seen at all, and to be read with ease.
const (
	visible = 24
	legible = 64
)

// pixel holds red, green, blue and straight alpha, from the lowest byte up.
type pixel uint32

func newPixel(r, g, b, a uint8) pixel { return pixel(r) | pixel(g)<<8 | pixel(b)<<16 | pixel(a)<<24 }

// contrast is by how many levels something darkens white paper, and lightens the dark ground.
type contrast struct{ onWhite, onDark int }

func (p pixel) contrast() contrast {
	luma, alpha := int(77*(p&0xff)+150*(p>>8&0xff)+29*(p>>16&0xff))>>8, int(p>>24)
	return contrast{(0xff - luma) * alpha >> 8, (luma - int(darkGround.Y)) * alpha >> 8}
}

// inkSurvey finds the ground that a picture with transparency needs. It counts strokes: runs of ink in a row. A stroke
// is seen if any of it is, so white within a dark shape, or a pale fringe around one, asks for nothing.
type inkSurvey struct {
	transparent bool
	strokes     int
	light       int // not legible on white, but on the dark ground
	dark        int // the other way round
	lost        int // light, not even visible on white, and in a row with transparency
}

func (s *inkSurvey) addRow(row []pixel) {
	var stroke contrast
	common, lost := ^pixel(0), 0
	endStroke := func() {
		switch {
		case stroke == contrast{}:
			return
		case stroke.onWhite < legible && stroke.onDark >= legible:
			if s.light++; stroke.onWhite < visible {
				lost++
			}
		case stroke.onWhite >= legible && stroke.onDark < legible:
			s.dark++
		}
		s.strokes, stroke = s.strokes+1, contrast{}
	}
	previous := ^row[0]
	for _, p := range row {
		if p == previous {
			continue
		}
		previous, common = p, common&p
		if c := p.contrast(); max(c.onWhite, c.onDark) >= visible {
			stroke = contrast{max(stroke.onWhite, c.onWhite), max(stroke.onDark, c.onDark)}
		} else {
			endStroke()
		}
	}
	endStroke()
	if common>>24 != 0xff {
		s.transparent, s.lost = true, s.lost+lost
	}
}

// ground returns nil if the page will do. A few strokes may be lost, as fringes and the round corners of a screenshot
// are, and many may be light, as a guide line under a signature is.
func (s *inkSurvey) ground() *color.Gray {
	switch {
	case !s.transparent, s.lost <= s.strokes/8 && s.light <= s.strokes*7/8:
		return nil
	case s.dark == 0:
		return new(darkGround)
	}
	return new(midGround)
}
