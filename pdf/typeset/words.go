package typeset

import (
	"github.com/go-text/typesetting/language"

	"vidimus/pdf/typeset/fonts"
)

// These keep a cluster's text within the 512 bytes that one entry of a ToUnicode map may hold.
const (
	maxWordRunes     = 96
	maxGraphemeRunes = 32
)

// word is the characters of a chunk that are shaped together.
type word struct {
	start, end int
	family     *fonts.Family // nil for white space, and for a character that cannot be drawn
	script     language.Script
}

// appendParagraph shapes text of any kind.
func (s *Session) appendParagraph(paragraph string, style Style, rtl bool) {
	start := len(s.glyphs)
	for rest := paragraph; rest != ""; {
		var text string
		text, rest = cutChunk(rest)
		s.chunk.analyse(text, rtl)
		s.appendChunk(style)
	}
	s.chunk.text = "" // An idle session keeps no document alive.
	if start < len(s.glyphs) {
		s.glyphs[start].flags &^= wrapsBefore
	}
}

// appendChunk gathers graphemes into words.
func (s *Session) appendChunk(style Style) {
	p := &s.chunk
	finder := familyFinder{style: style, han: s.locale.hanFor(p.runes), added: s.library.added}
	var current word
	for current.end < len(p.runes) {
		next := p.graphemeAfter(current, finder)
		if p.continues(current, next, style) {
			current.end = next.end
			if !current.script.Strong() {
				current.script = next.script
			}
			continue
		}
		s.appendWord(current, style)
		current = next
	}
	s.appendWord(current, style)
}

// graphemeAfter returns the next grapheme as a word, or only its first character if no one family has it all.
func (p *chunk) graphemeAfter(previous word, finder familyFinder) word {
	start := previous.end
	w := word{start: start, end: p.graphemeEnd(start), script: language.LookupScript(p.runes[start])}
	if p.characters[start].forbidden || p.isBlank(start, w.end) {
		return w
	}
	w.family = finder.find(p.runes[start:w.end], w.script, previous.family)
	if w.family == nil && w.end > start+1 {
		w.end = start + 1
		if !p.isBlank(start, w.end) {
			w.family = finder.find(p.runes[start:w.end], w.script, previous.family)
		}
	}
	return w
}

// continues reports whether next is shaped with current. A word ends at white space and at a change of family or
// direction. Outside the main family it also ends with its script, and wherever a line may wrap, so that words recur
// even in text without spaces.
func (p *chunk) continues(current, next word, style Style) bool {
	at := p.characters[next.start]
	if next.family == nil || next.family != current.family || at.level != p.characters[current.start].level ||
		next.start-current.start >= maxWordRunes {
		return false
	}
	sameScript := next.script == current.script || !next.script.Strong() || !current.script.Strong()
	return next.family == style.mainFamily() || sameScript && !at.wrapsBefore
}

func (p *chunk) isBlank(start, end int) bool {
	return end == start+1 && (p.runes[start] == ' ' || p.runes[start] == '\t')
}

func (s *Session) appendWord(w word, style Style) {
	if w.start == w.end {
		return
	}
	p := &s.chunk
	at, text := p.characters[w.start], p.slice(w.start, w.end)
	switch {
	case w.family != nil:
		s.appendClusters(w, style)
	case p.isBlank(w.start, w.end):
		s.appendBlank(text, style, at.level)
	case at.forbidden:
		s.substitute(text, reasonForbidden(text), style, at.level)
	default:
		s.substitute(text, noFont, style, at.level)
	}
}

func (s *Session) appendBlank(text string, style Style, level uint8) {
	space := alphabets[style]().glyphs[spaceLetter]
	space.level, space.flags = level, blank
	if text == "\t" {
		space.slot, space.advance = s.codes.slotOf(tab), int16(tab.Width)
	}
	s.glyphs = append(s.glyphs, space)
}

func (s *Session) appendClusters(w word, style Style) {
	p := &s.chunk
	level := p.characters[w.start].level
	a := alphabets[style]()
	key := mainShapeKey(style.faceOf(w.family))
	if w.family != style.mainFamily() {
		key.script, key.language = w.script, s.locale.language
	}
	key.rtl = level%2 != 0
	text := p.slice(w.start, w.end)
	clusters := s.shaper.shape(text, p.runes[w.start:w.end], key)
	if !s.codes.hasRoomFor(clusters) {
		s.substitute(text, tooVaried, style, level)
		return
	}
	for _, c := range clusters {
		if c.undrawable != "" {
			s.substitute(c.symbol.text, c.undrawable, style, level)
			continue
		}
		first := w.start + int(c.start)
		g := glyph{advance: int16(c.symbol.Width) + c.kerning, kerning: c.kerning, level: level}
		if letter := a.letterOf(p.runes[first]); letter != 0 && a.symbols[letter].key == c.symbol.key {
			g.slot = s.codes.slotOfLetter(a, letter)
		} else {
			g.slot = s.codes.slotOf(c.symbol)
		}
		switch at := p.characters[first]; {
		case c.continues:
			g.flags = inseparable
		case at.wrapsBefore:
			g.flags = wrapsBefore
		}
		s.glyphs = append(s.glyphs, g)
	}
}
