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

// word is the characters of a passage that are shaped together.
type word struct {
	start, end int
	face       *fonts.Face
	script     language.Script
}

// appendParagraph shapes text of any kind.
func (s *Session) appendParagraph(paragraph string, style Style, rtl bool) {
	start := len(s.glyphs)
	for rest := paragraph; rest != ""; {
		var text string
		text, rest = cutPassage(rest)
		s.passage.analyse(text, rtl)
		s.appendPassage(style)
	}
	s.passage.text = "" // An idle session keeps no document alive.
	if start < len(s.glyphs) {
		s.glyphs[start].flags &^= wrapsBefore
	}
}

// appendPassage gathers graphemes into words. A word ends at white space, at a change of face, script or direction,
// and outside the main face wherever a line may wrap, so that words recur even in text without spaces.
func (s *Session) appendPassage(style Style) {
	p := &s.passage
	finder := faceFinder{style: style, han: s.locale.hanFor(p.runes), added: s.library.added}
	main := style.mainFace()
	var current word
	for start, end := 0, 0; start < len(p.runes); start = end {
		end = p.graphemeEnd(start)
		at := p.characters[start]
		next := word{start: start, end: end, script: language.LookupScript(p.runes[start])}
		if !at.forbidden && !p.isBlank(start, end) {
			next.face = finder.find(p.runes[start:end], next.script, current.face)
			if next.face == nil && end > start+1 {
				// No one face has it all: take its characters one by one.
				end, next.end = start+1, start+1
				next.face = finder.find(p.runes[start:end], next.script, current.face)
			}
		}
		if next.face != nil && next.face == current.face && at.level == p.characters[current.start].level &&
			start-current.start < maxWordRunes &&
			(next.face == main || !at.wrapsBefore && (!next.script.Strong() || next.script == current.script)) {
			current.end = end
			continue
		}
		s.appendWord(current, style)
		current = next
	}
	s.appendWord(current, style)
}

func (p *passage) isBlank(start, end int) bool {
	return end == start+1 && (p.runes[start] == ' ' || p.runes[start] == '\t')
}

func (s *Session) appendWord(w word, style Style) {
	if w.start == w.end {
		return
	}
	p := &s.passage
	at, text := p.characters[w.start], p.slice(w.start, w.end)
	switch {
	case w.face != nil:
		s.appendClusters(w, style)
	case p.isBlank(w.start, w.end):
		s.appendBlank(text, style, at.level)
	case at.forbidden:
		s.spell(text, reasonForbidden(text), style, at.level)
	default:
		s.spell(text, noFont, style, at.level)
	}
}

func (s *Session) appendBlank(text string, style Style, level uint8) {
	space := glyph{slot: slot{uint16(style), ' '}, advance: alphabets[style]().widths[spaceLetter], level: level, flags: blank}
	if text == "\t" {
		space.slot, space.advance = s.codes.slotOf(tab), int16(tab.Width)
	}
	s.glyphs = append(s.glyphs, space)
}

func (s *Session) appendClusters(w word, style Style) {
	p := &s.passage
	level := p.characters[w.start].level
	a := alphabets[style]()
	voice := mainVoice(w.face)
	if w.face != a.face {
		voice.script, voice.language = w.script, s.locale.language
	}
	voice.rtl = level%2 != 0
	for _, c := range s.shaper.shape(p.slice(w.start, w.end), p.runes[w.start:w.end], voice) {
		if c.fault != "" {
			s.spell(c.symbol.text, c.fault, style, level)
			continue
		}
		first := w.start + int(c.start)
		g := glyph{advance: int16(c.symbol.Width) + c.kerning, kerning: c.kerning, level: level}
		if letter := a.letterOf(p.runes[first]); letter != 0 && a.symbols[letter].key == c.symbol.key {
			g.slot = s.codes.slotOfLetter(style, letter, c.symbol)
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
