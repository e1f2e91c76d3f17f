package typeset

import "slices"

const (
	firstCode    = ' '
	codesPerFont = 256 - firstCode

	// maxSymbols is several times all of Chinese, Japanese and Korean. Only made-up clusters can reach it.
	maxSymbols = 1 << 17
)

// slot is a code in one of the document's fonts. The first fonts are each style's ASCII, the same in every document.
type slot struct {
	font uint16
	code uint8
}

var regularSpace = slot{uint16(Regular), ' '}

func sharesSpace(font uint16) bool { return font >= uint16(styleCount) }

type documentFont struct {
	symbols []*symbol // from firstCode on; none for the ASCII fonts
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
	c.fonts = append(c.fonts[:0], make([]documentFont, styleCount)...)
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
	if at.code == 0 {
		*at = c.slotOf(a.symbols[letter])
	}
	return *at
}

func (c *encoding) hasRoomFor(clusters []cluster) bool {
	return len(c.slots) < maxSymbols || !slices.ContainsFunc(clusters, func(cl cluster) bool {
		_, known := c.slots[cl.symbol.key]
		return !known
	})
}
