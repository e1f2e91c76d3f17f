package typeset

import "strings"

// A reader puts a line break into an address, an id or a digest that wraps, and then does not find it either. So the
// first piece of such a word has all of it as its ActualText (ISO 32000-1, 14.9.4), and each later piece a space:
// PDFium passes over an empty one.

// Marker tells readers what text the glyphs that are shown next stand for.
type Marker interface {
	// AppendActualText is given "" for glyphs that stand for themselves.
	AppendActualText(dst []byte, text string) []byte
}

// maxWholeWord is the length of the longest URL that is in common use. A longer word is copied in pieces of about that.
const maxWholeWord = 2048

// inWord is true of the glyphs of the main fonts that are not white space. Other scripts may wrap between any two.
func (g *glyph) inWord() bool { return g.flags&(blank|undrawn) == 0 && g.font < uint16(styleCount) }

// wrappedWord finds the word that runs on from the first of lines, as far as they hold it.
func (s *Session) wrappedWord(lines []Line) (start, end int, found bool) {
	if !lines[0].runsOn || len(lines) == 1 {
		return 0, 0, false
	}
	start, end = lines[0].end, lines[0].end
	for start > lines[0].start && s.glyphs[start-1].inWord() {
		start--
	}
	for i := 1; i < len(lines) && lines[i-1].runsOn && end == lines[i].start && end-start < maxWholeWord; i++ {
		for end < lines[i].end && s.glyphs[end].inWord() {
			end++
		}
	}
	return start, end, true
}

// showLine shows the glyphs of the first of lines. Those before wordEnd belong to a word that began on an earlier line.
// It returns the next wordEnd.
func (s *Session) showLine(dst []byte, pen *Pen, marker Marker, glyphs []glyph, lines []Line, wordEnd int) ([]byte, int) {
	line, size := &lines[0], hundredths(lines[0].size)
	showAs := func(text string, count int) {
		if count > 0 {
			dst, glyphs = s.show(marker.AppendActualText(dst, text), pen, glyphs[:count], size), glyphs[count:]
		}
	}
	showAs(" ", min(wordEnd-line.start, len(glyphs)))
	start, end, found := s.wrappedWord(lines)
	if wordEnd >= line.end || !found {
		showAs("", len(glyphs))
		return dst, wordEnd
	}
	var word strings.Builder
	for _, g := range s.glyphs[start:end] {
		word.WriteString(s.codes.symbolOf(g.slot).text)
	}
	showAs("", len(glyphs)-(line.end-start))
	showAs(word.String(), len(glyphs))
	return dst, end
}
