package typeset

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"vidimus/pdf/typeset/truetype"
)

// Text is shaped text, ready to be broken into lines. The zero Text is empty. Lengths are in points.
type Text struct {
	Width    float64 // of its widest line, if none is wrapped
	MinWidth float64 // of its widest piece that has no place to wrap
	RTL      bool    // whether its first paragraph reads from the right

	span
	paragraphs bool // whether it has more than one
}

// span is some of a session's glyphs, in the order of their text.
type span struct {
	start, end int
	size       float64
	bidi       bool // whether any may have to be reordered
}

func (s *span) points(units int) float64 { return float64(units) * s.size / truetype.Em }

// glyph is one code in one of the document's fonts. Hot loops take it by pointer: a copy of its odd size stalls them.
type glyph struct {
	slot
	advance int16 // in thousandths of the size, kerning included
	kerning int16
	level   uint8 // of bidirectional embedding: odd runs from the right
	flags   glyphFlags
}

func (g *glyph) isHyphen() bool { return g.code == '-' && g.font < uint16(styleCount) }

type glyphFlags uint8

const (
	wrapsBefore   glyphFlags = 1 << iota // a line may start here
	inseparable                          // no line may start here, however narrow
	blank                                // white space, which hangs past a line's end
	undrawn                              // a boundary, with no code
	endsParagraph                        // undrawn too; its level is the next paragraph's
)

// Shape turns any string into glyphs. Each paragraph takes its direction from its first letter.
func (s *Session) Shape(text string, style Style, size float64) Text {
	shaped := Text{span: span{start: len(s.glyphs), size: size}}
	// Most text is one plain paragraph, and needs no search for anything else.
	if !s.appendPlain(text, style) {
		s.appendParagraphs(&shaped, text, style)
	}
	s.measure(&shaped)
	return shaped
}

func (s *Session) appendParagraphs(shaped *Text, text string, style Style) {
	sent, wrapped := text, hasWrappers(text)
	if wrapped {
		text = s.chunk.withoutIdleWrappers(text)
	}
	for first := true; ; first = false {
		paragraph, rest, more := cutParagraph(text)
		asSent := paragraph
		if wrapped { // Isolates have a say in the direction.
			asSent, sent, _ = cutParagraph(sent)
		}
		rtl := readsFromRight(asSent)
		if first {
			shaped.RTL = rtl
		} else {
			s.glyphs = append(s.glyphs, glyph{level: baseLevel(rtl), flags: undrawn | endsParagraph})
		}
		if !s.appendPlain(paragraph, style) {
			s.appendParagraph(withUnicodeBullets(paragraph), style, rtl)
		}
		if !more {
			return
		}
		text = rest
	}
}

func cutParagraph(text string) (paragraph, rest string, found bool) {
	at := strings.IndexFunc(text, func(r rune) bool {
		return r >= '\n' && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
	})
	if at < 0 {
		return text, "", false
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	if strings.HasPrefix(text[at:], "\r\n") {
		size = 2
	}
	return text[:at], text[at+size:], true
}

// Join sets texts side by side, in the size of the first. None can change the order of the others.
func (s *Session) Join(rtl bool, parts ...Text) Text {
	joined := Text{RTL: rtl, span: span{start: len(s.glyphs)}}
	var ending glyphFlags // blank if the last part ended in white space
	for _, part := range parts {
		joined.size = cmp.Or(joined.size, part.size)
		if part.start == part.end {
			continue
		}
		start := len(s.glyphs)
		s.glyphs = append(s.glyphs, s.glyphs[part.start:part.end]...)
		copied := s.glyphs[start:]
		isolate(copied, rtl)
		if ending == blank && copied[0].flags&blank == 0 {
			copied[0].flags |= wrapsBefore
		}
		ending = copied[len(copied)-1].flags & blank
		// A boundary at the paragraph's level keeps two parts of one direction from being reversed together.
		s.glyphs = append(s.glyphs, glyph{level: baseLevel(rtl), flags: undrawn | inseparable | ending})
	}
	s.measure(&joined)
	return joined
}

// Sized returns the same text at another size.
func (t Text) Sized(size float64) Text {
	if t.size != 0 {
		t.Width *= size / t.size
		t.MinWidth *= size / t.size
	}
	t.size = size
	return t
}

// measure ends a text at the session's last glyph.
func (s *Session) measure(text *Text) {
	text.end = len(s.glyphs)
	var pen, pieceStart, widestLine, widestPiece int
	var levels uint8
	glyphs := s.glyphs[text.start:]
	for i := range glyphs {
		g := &glyphs[i]
		levels |= g.level
		if g.flags&endsParagraph != 0 {
			pen, pieceStart, text.paragraphs = 0, 0, true
		}
		if g.flags&wrapsBefore != 0 {
			pieceStart = pen
		}
		pen += int(g.advance)
		if g.flags&blank == 0 {
			widestLine, widestPiece = max(widestLine, pen), max(widestPiece, pen-pieceStart)
		}
	}
	text.Width, text.MinWidth, text.bidi = text.points(widestLine), text.points(widestPiece), levels != 0
}
