package typeset

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-text/typesetting/bidi"
)

// A wrapper is a character that opens or closes an embedding, an override or an isolate (UAX #9, section 2).
const (
	popFormatting = '\u202C'
	popIsolate    = '\u2069'
)

func isWrapper(r rune) bool     { return r >= '\u202A' && r <= '\u202E' || isIsolateMark(r) }
func isIsolateMark(r rune) bool { return r >= '\u2066' && r <= popIsolate }

func hasWrappers(text string) bool {
	return strings.Contains(text, "\u2066"[:1]) && strings.ContainsFunc(text, isWrapper) // They share their first byte.
}

var lineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// withoutIdleWrappers drops the balanced pairs of wrappers that reorder nothing, such as translation libraries put
// around each value. Wrappers are never obeyed, so any other is left to be drawn as its code.
func (p *chunk) withoutIdleWrappers(text string) string {
	text = lineFeeds.Replace(text) // or a dropped pair could make one line break of two
	runes, turned := []rune(text), p.findTurned(text)
	const dropped = -1
	var open []int
	lastTurned := -2
	for i, r := range runes {
		if turned[i] {
			lastTurned = i
		}
		switch {
		case !isWrapper(r):
		case r != popFormatting && r != popIsolate:
			open = append(open, i)
		case len(open) > 0 && isIsolateMark(runes[open[len(open)-1]]) == (r == popIsolate):
			start := open[len(open)-1]
			open = open[:len(open)-1]
			// What a pair does to the text around it shows first in the characters that touch it.
			if lastTurned < start-1 && !turned[i+1] {
				runes[start], runes[i] = dropped, dropped
			}
		}
	}
	return string(slices.DeleteFunc(runes, func(r rune) bool { return r == dropped }))
}

// findTurned tells of each character, and of the end, whether obeying the wrappers would change its direction.
func (p *chunk) findTurned(text string) []bool {
	turned := make([]bool, 0, utf8.RuneCountInString(text)+1)
	for more := true; more; {
		var paragraph string
		paragraph, text, more = cutParagraph(text)
		for rtl := readsFromRight(paragraph); paragraph != ""; {
			var part string
			part, paragraph = cutChunk(paragraph)
			turned = p.appendTurned(turned, part, rtl)
		}
		turned = append(turned, false)
	}
	return turned
}

func (p *chunk) appendTurned(turned []bool, text string, rtl bool) []bool {
	runes := []rune(text)
	p.analyse(string(slices.DeleteFunc(slices.Clone(runes), isWrapper)), rtl)
	p.text = ""
	standIns := p.runes // for control characters, some of which would end the paragraph
	for i, r := range runes {
		if !isWrapper(r) {
			runes[i], standIns = standIns[0], standIns[1:]
		}
	}
	base, direction := baseLevel(rtl), bidi.LeftToRight
	if rtl {
		direction = bidi.RightToLeft
	}
	p.characters[len(p.runes)].level = base
	ignored, before := p.characters, base
	obeyed := p.bidi.Segment(runes, direction)
	for i := range obeyed.NumRuns() {
		run := obeyed.Run(i)
		for _, r := range runes[run.Start:run.End] {
			// An isolate's mark has a place in the order: left out, it lies at the lower level of its neighbours.
			level := min(before, ignored[0].level)
			if !isWrapper(r) {
				level, before, ignored = ignored[0].level, ignored[0].level, ignored[1:]
			}
			hasPlace := isIsolateMark(r) || !isWrapper(r) && !isInvisible(r)
			turned = append(turned, hasPlace && run.IsLeftToRight() != (level%2 == 0))
		}
	}
	return turned
}
