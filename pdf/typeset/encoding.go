package typeset

import "slices"

const (
	firstCode      = ' '
	codesPerFont   = 256 - firstCode
	firstExtraCode = '~' + 1

	// maxSymbols is several times all of Chinese, Japanese and Korean. Only made-up clusters can reach it.
	maxSymbols = 1 << 17
)

// slot is a code in one of the document's fonts. The first fonts are the main ones, one for each style. They
// share one encoding: ASCII, and then as many of the document's other plain letters as there are codes for.
type slot struct {
	font uint16
	code uint8
}

var regularSpace = slot{uint16(Regular), ' '}

func sharesSpace(font uint16) bool { return font >= uint16(styleCount) }

type documentFont struct {
	symbols []*symbol // from firstCode on; none for a main font
	drawn   [256]bool // by code
}

func (f *documentFont) appendDrawn(codes []byte) []byte {
	for code := firstCode; code < 256; code++ {
		if f.drawn[code] {
			codes = append(codes, byte(code))
		}
	}
	return codes
}

// encoding gives each symbol of a document its code, filling one font after another from whichever faces.
type encoding struct {
	fonts []documentFont
	extra []rune // what the main fonts have from firstExtraCode on
	slots map[string]slot
	// plain spares the letters of the plain alphabet a search in slots. A code of 0 is none.
	plain [styleCount][maxPlainLetters]slot
}

func (c *encoding) reset() {
	if c.slots == nil {
		c.slots = map[string]slot{}
	}
	clear(c.slots)
	clear(c.plain[:])
	clear(c.fonts)
	c.fonts, c.extra = append(c.fonts[:0], make([]documentFont, styleCount)...), c.extra[:0]
}

func (c *encoding) symbolOf(at slot) *symbol {
	if at.font >= uint16(styleCount) {
		return c.fonts[at.font].symbols[at.code-firstCode]
	}
	a, r := alphabets[at.font](), rune(at.code)
	if at.code >= firstExtraCode {
		r = c.extra[at.code-firstExtraCode]
	}
	return a.symbols[a.letterOf(r)]
}

func (c *encoding) slotOf(sym *symbol) slot {
	at, known := c.slots[sym.key]
	if known {
		return at
	}
	last := len(c.fonts) - 1
	if last < int(styleCount) || len(c.fonts[last].symbols) == codesPerFont {
		symbols := append(make([]*symbol, 0, codesPerFont), alphabets[Regular]().space())
		c.fonts = append(c.fonts, documentFont{symbols: symbols})
		last++
	}
	font := &c.fonts[last]
	at = slot{uint16(last), uint8(firstCode + len(font.symbols))}
	font.symbols = append(font.symbols, sym)
	c.slots[sym.key] = at
	return at
}

func (c *encoding) slotOfLetter(a *alphabet, letter letter) slot {
	if letter.isASCII() {
		return a.glyphs[letter].slot
	}
	at := &c.plain[a.style][letter]
	if at.code != 0 {
		return *at
	}
	index := slices.Index(c.extra, a.runes[letter])
	if index < 0 && firstExtraCode+len(c.extra) < 256 {
		index, c.extra = len(c.extra), append(c.extra, a.runes[letter])
	}
	if index < 0 {
		*at = c.slotOf(a.symbols[letter])
	} else {
		*at = slot{uint16(a.style), uint8(firstExtraCode + index)}
	}
	return *at
}

func (c *encoding) hasRoomFor(clusters []cluster) bool {
	return len(c.slots) < maxSymbols || !slices.ContainsFunc(clusters, func(cl cluster) bool {
		_, known := c.slots[cl.symbol.key]
		return !known
	})
}
