package typeset

import (
	"reflect"
	"slices"

	"github.com/go-text/typesetting/bidi"
	classes "golang.org/x/text/unicode/bidi"
)

func baseLevel(rtl bool) uint8 {
	if rtl {
		return 1
	}
	return 0
}

// readsFromRight applies rules P2 and P3 of UAX #9.
func readsFromRight(paragraph string) bool {
	for _, r := range paragraph {
		switch properties, _ := classes.LookupRune(r); properties.Class() {
		case classes.L:
			return false
		case classes.R, classes.AL:
			return true
		}
	}
	return false
}

// mayTurn is false for characters that cannot give left-to-right text a second level.
func mayTurn(r rune) bool {
	if r < '\u0590' {
		return false
	}
	properties, _ := classes.LookupRune(r)
	class := properties.Class()
	return class == classes.R || class == classes.AL || class == classes.AN
}

// resolveLevels gives each character its embedding level by UAX #9.
func (p *passage) resolveLevels(rtl bool) {
	if !rtl && !slices.ContainsFunc(p.runes, mayTurn) {
		return
	}
	direction := bidi.LeftToRight
	if rtl {
		direction = bidi.RightToLeft
	}
	runs := p.bidi.Segment(p.runes, direction)
	// The exported runs merge levels 0 and 2, which puts the words after "عربي 12" before it.
	levels := reflect.ValueOf(&runs).Elem().Field(0)
	for i := range levels.Len() {
		p.characters[i].level = uint8(levels.Index(i).Int())
	}
}

// isolate embeds glyphs in a paragraph of that direction. White space at their ends belongs to the paragraph.
func isolate(glyphs []glyph, rtl bool) {
	for i := range glyphs {
		if g := &glyphs[i]; g.flags&endsParagraph != 0 {
			g.level = baseLevel(rtl)
		} else {
			g.level += 2
		}
	}
	for i := 0; i < len(glyphs) && glyphs[i].flags&blank != 0; i++ {
		glyphs[i].level = baseLevel(rtl)
	}
	for i := len(glyphs) - 1; i >= 0 && glyphs[i].flags&blank != 0; i-- {
		glyphs[i].level = baseLevel(rtl)
	}
}

// reorder puts a line's glyphs in their order on the page, by rule L2 of UAX #9.
func reorder(glyphs []glyph) {
	var highest uint8
	for _, g := range glyphs {
		highest = max(highest, g.level)
	}
	for level := highest; level > 0; level-- {
		for start := 0; start < len(glyphs); start++ {
			end := start
			for end < len(glyphs) && glyphs[end].level >= level {
				end++
			}
			slices.Reverse(glyphs[start:end])
			start = end
		}
	}
}
