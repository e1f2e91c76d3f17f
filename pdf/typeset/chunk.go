package typeset

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-text/typesetting/bidi"
	"github.com/go-text/typesetting/segmenter"
)

// chunkBytes bounds how much of a paragraph is analysed at once, and so the time and memory that it can take.
const chunkBytes = 8 << 10

// chunk is part of a paragraph, with what Unicode's rules say of each character.
type chunk struct {
	text       string
	runes      []rune      // with a neutral stand-in for each character that may not be drawn
	characters []character // and one more for the end

	segmenter segmenter.Segmenter
	bidi      bidi.Paragraph
	masked    []rune
}

type character struct {
	offset         int32
	level          uint8
	startsGrapheme bool
	wrapsBefore    bool
	forbidden      bool
}

// cutChunk cuts after a space if it can, and else before a letter.
func cutChunk(paragraph string) (text, rest string) {
	if len(paragraph) <= chunkBytes {
		return paragraph, ""
	}
	const half = chunkBytes / 2
	tail := paragraph[half:chunkBytes]
	if at := strings.LastIndexByte(tail, ' '); at >= 0 {
		return paragraph[:half+at+1], paragraph[half+at+1:]
	}
	at := half + max(0, strings.LastIndexFunc(tail, unicode.IsLetter))
	for limit := at + utf8.UTFMax; at < limit && !utf8.RuneStart(paragraph[at]); {
		at++
	}
	return paragraph[:at], paragraph[at:]
}

func (p *chunk) analyse(text string, rtl bool) {
	p.text, p.runes, p.characters = text, p.runes[:0], p.characters[:0]
	var filter charFilter
	for offset, r := range text {
		forbidden := filter.forbids(r)
		if forbidden {
			r = utf8.RuneError
		}
		p.runes = append(p.runes, r)
		p.characters = append(p.characters, character{offset: int32(offset), forbidden: forbidden})
	}
	p.characters = append(p.characters, character{offset: int32(len(text)), startsGrapheme: true})

	p.segmenter.Init(p.runes)
	for graphemes := p.segmenter.GraphemeIterator(); graphemes.Next(); {
		p.characters[graphemes.Grapheme().Offset].startsGrapheme = true
	}
	for lines := p.segmenter.LineIterator(); lines.Next(); {
		at := &p.characters[lines.Line().Offset]
		at.wrapsBefore = at.startsGrapheme && !strings.HasSuffix(strings.TrimRight(text[:at.offset], " "), "-")
	}
	for i := 1; i < len(p.runes); i++ {
		at := &p.characters[i]
		if at.forbidden || p.characters[i-1].forbidden {
			at.startsGrapheme, at.wrapsBefore = true, true
		} else if at.startsGrapheme && startsSyllable(p.runes, i) {
			at.wrapsBefore = true
		}
	}
	p.resolveLevels(rtl)
}

// graphemeEnd finds the end of the grapheme that character i is in, or of as much of it as one word may hold.
func (p *chunk) graphemeEnd(i int) int {
	end := i + 1
	for !p.characters[end].startsGrapheme && end-i < maxGraphemeRunes {
		end++
	}
	return end
}

func (p *chunk) slice(start, end int) string {
	return p.text[p.characters[start].offset:p.characters[end].offset]
}

// startsSyllable finds places to wrap Thai and Lao, which put no space between words. Without a dictionary, it takes
// those where the spelling shows that a syllable starts: at a vowel written before its consonant, and after a sign
// that can only end one.
func startsSyllable(runes []rune, i int) bool {
	before, r := runes[i-1], runes[i]
	if !isThaiOrLao(before) || !isThaiOrLao(r) || unicode.Is(unicode.Logical_Order_Exception, before) {
		return false
	}
	if unicode.Is(unicode.Logical_Order_Exception, r) {
		return true
	}
	silent := i+1 < len(runes) && runes[i+1] == '\u0E4C'
	return strings.ContainsRune("ะำๆະຳໆ", before) && !strings.ContainsRune("ๆฯໆຯ", r) && !silent
}

func isThaiOrLao(r rune) bool { return r >= '\u0E00' && r <= '\u0EFF' }
