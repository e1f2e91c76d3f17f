package typeset

import (
	"math"

	"vidimus/internal/pdffile"
)

// Align is the side of a frame that lines keep to.
type Align uint8

// The alignments. Natural is the side on which each line's paragraph starts.
const (
	Left Align = iota
	Right
	Center
	Natural
)

// Frame places lines on a page, in PDF's coordinates.
type Frame struct {
	X        float64
	Baseline float64 // of the first line
	Width    float64
	Leading  float64
	Align    Align
	Marker   Marker // optional, for the lines of one text
}

func (f *Frame) leftOf(line *Line) float64 {
	switch {
	case f.Align == Right, f.Align == Natural && line.RTL:
		return f.X + f.Width - line.Width
	case f.Align == Center:
		return f.X + (f.Width-line.Width)/2
	}
	return f.X
}

// Pen is the state of an open text object. The zero Pen is that of a new one.
type Pen struct {
	x, y, size int // in hundredths of a point
	font       uint16
}

// Draw appends a text object that shows lines in the current fill colour.
func (s *Session) Draw(dst []byte, lines []Line, at Frame) []byte {
	return append(s.DrawWith(append(dst, "BT "...), &Pen{}, lines, at), "ET\n"...)
}

// DrawWith is Draw inside a text object that the caller opens and closes, and in which nothing else sets the font or
// the position. Operators that would change nothing are left out.
func (s *Session) DrawWith(dst []byte, pen *Pen, lines []Line, at Frame) []byte {
	wordEnd := 0
	for i := range lines {
		line := &lines[i]
		glyphs, overhang := s.onPage(line)
		if len(glyphs) == 0 {
			continue
		}
		dst = pen.moveTo(dst, at.leftOf(line)-line.points(overhang), at.Baseline-float64(i)*at.Leading)
		if at.Marker == nil {
			dst = s.show(dst, pen, glyphs, hundredths(line.size))
		} else {
			dst, wordEnd = s.showLine(dst, pen, at.Marker, glyphs, lines[i:], wordEnd)
		}
	}
	return dst
}

// onPage returns a line's glyphs from left to right, and how far they start before its left edge. Of the white space
// at its end one glyph is kept, to part its last word from the next line's first.
func (s *Session) onPage(line *Line) (glyphs []glyph, overhang int) {
	glyphs = s.glyphs[line.start:line.end]
	inked := len(glyphs)
	for inked > 0 && glyphs[inked-1].flags&blank != 0 {
		inked--
	}
	glyphs = glyphs[:min(inked+1, len(glyphs))]
	if !line.bidi {
		return glyphs, 0
	}
	s.reordered = append(s.reordered[:0], glyphs...)
	if inked < len(glyphs) {
		s.reordered[inked].level = baseLevel(line.RTL)
		if line.RTL {
			overhang = int(glyphs[inked].advance)
		}
	}
	reorder(s.reordered)
	return s.reordered, overhang
}

func (s *Session) show(dst []byte, pen *Pen, glyphs []glyph, size int) []byte {
	for len(glyphs) > 0 {
		if glyphs[0].flags&undrawn != 0 {
			glyphs = glyphs[1:]
			continue
		}
		font := glyphs[0].font
		dst = pen.setFont(dst, font, size)
		dst, glyphs = appendRun(dst, glyphs, &s.codes.fonts[font].drawn)
	}
	return dst
}

// appendRun shows the leading glyphs that share a font, and returns the others.
func appendRun(dst []byte, glyphs []glyph, drawn *[256]bool) ([]byte, []glyph) {
	font := glyphs[0].font
	dst = append(dst, "[("...)
	kerning, count := 0, 0
	for i := range glyphs {
		g := &glyphs[i]
		// Every font has the regular space, which spares two changes of font between words.
		if g.font != font && (g.slot != regularSpace || !sharesSpace(font)) || g.flags&undrawn != 0 {
			break
		}
		if kerning != 0 {
			dst = append(pdffile.AppendInt(append(dst, ')'), -kerning), '(')
		}
		if escape := escapes[g.code]; escape == "" {
			dst = append(dst, g.code)
		} else {
			dst = append(dst, escape...)
		}
		drawn[g.code], kerning = true, int(g.kerning)
		count++
	}
	dst = append(dst, ')')
	if kerning != 0 {
		dst = pdffile.AppendInt(dst, -kerning)
	}
	return append(dst, "]TJ\n"...), glyphs[count:]
}

var escapes = [256]string{'(': `\(`, ')': `\)`, '\\': `\\`}

func (p *Pen) moveTo(dst []byte, x, y float64) []byte {
	toX, toY := hundredths(x), hundredths(y)
	dst = append(appendHundredths(dst, toX-p.x), ' ')
	dst = append(appendHundredths(dst, toY-p.y), " Td"...)
	p.x, p.y = toX, toY
	return dst
}

func (p *Pen) setFont(dst []byte, font uint16, size int) []byte {
	if p.font == font && p.size == size {
		return dst
	}
	p.font, p.size = font, size
	dst = append(appendFontName(dst, int(font)), ' ')
	return append(appendHundredths(dst, size), " Tf"...)
}

func appendFontName(dst []byte, font int) []byte {
	return pdffile.AppendInt(append(dst, "/T"...), font)
}

func hundredths(points float64) int { return int(math.Floor(points*100 + 0.5)) }

func appendHundredths(dst []byte, n int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	dst = pdffile.AppendInt(dst, n/100)
	if n%100 != 0 {
		dst = append(dst, '.', byte('0'+n/10%10))
	}
	if n%10 != 0 {
		dst = append(dst, byte('0'+n%10))
	}
	return dst
}
