package typeset

import (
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

func classOf(r rune) classes.Class {
	properties, _ := classes.LookupRune(r)
	return properties.Class()
}

// readsFromRight applies rules P2 and P3 of UAX #9, except that an isolate's first letter counts if there is no other.
func readsFromRight(paragraph string) bool {
	isolates, found, rtl := 0, false, false
	for _, r := range paragraph {
		switch class := classOf(r); class {
		case classes.LRI, classes.RLI, classes.FSI:
			isolates++
		case classes.PDI:
			isolates = max(0, isolates-1)
		case classes.L, classes.R, classes.AL:
			if isolates == 0 {
				return class != classes.L
			}
			if !found {
				found, rtl = true, class != classes.L
			}
		}
	}
	return rtl
}

// raisesLevel is false for characters that cannot give left-to-right text a second level.
func raisesLevel(r rune) bool {
	return r >= '\u0590' && slices.Contains([]classes.Class{classes.R, classes.AL, classes.AN}, classOf(r))
}

// resolveLevels gives each character its embedding level by UAX #9. Embeddings and isolates never get here, so the
// levels are 0, 1 and 2.
func (p *chunk) resolveLevels(rtl bool) {
	if rtl {
		p.setLevels(p.runes, bidi.RightToLeft, func(run bidi.Run) uint8 { return uint8(run.Level) })
	} else if slices.ContainsFunc(p.runes, raisesLevel) {
		p.setLevels(p.runes, bidi.LeftToRight, func(run bidi.Run) uint8 { return uint8(run.Level % 2) })
		p.raiseNumbers()
	}
}

// raiseNumbers finds level 2 in a left-to-right paragraph: the numbers that belong to right-to-left text. The library's
// runs merge them with the words at level 0 that follow, which would put the words after "عربي 12" before it. With
// those words and their own numbers (rule W7) masked by a Hebrew letter, they are the only runs left that read from the left.
func (p *chunk) raiseNumbers() {
	p.masked = append(p.masked[:0], p.runes...)
	afterLeft := true
	for i, r := range p.runes {
		class := classOf(r)
		afterLeft = class == classes.L || afterLeft && class != classes.R && class != classes.AL
		if class == classes.L || class == classes.EN && afterLeft {
			p.masked[i] = '\u05D0'
		}
	}
	p.setLevels(p.masked, bidi.RightToLeft, func(run bidi.Run) uint8 { return uint8(run.Level) &^ 1 })
}

// setLevels raises each character to the level that is given for its run.
func (p *chunk) setLevels(runes []rune, direction bidi.Direction, levelOf func(bidi.Run) uint8) {
	runs := p.bidi.Segment(runes, direction)
	for i := range runs.NumRuns() {
		run := runs.Run(i)
		for at, level := run.Start, levelOf(run); at < run.End; at++ {
			p.characters[at].level = max(p.characters[at].level, level)
		}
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
