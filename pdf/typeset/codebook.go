package typeset

import (
	"vidimus/pdf/typeset/truetype"
)

const (
	firstCode    = ' '
	codesPerFont = 256 - firstCode
)

// symbol is what a code stands for: a drawing, and the text that copying it gives.
type symbol struct {
	truetype.Glyph
	text string
	key  string // equal only for equal symbols
}

// slot is a code in one of the document's fonts. The first fonts are each style's ASCII, the same in every document.
type slot struct {
	font uint16
	code uint8
}

var regularSpace = slot{uint16(Regular), ' '}

func sharesSpace(font uint16) bool { return font >= uint16(styleCount) }

type documentFont struct {
	symbols []*symbol // from firstCode on; none for the ASCII fonts
	drawn   bool
}

// codebook gives each symbol of a document its code, filling one font after another from whichever faces.
type codebook struct {
	fonts []documentFont
	slots map[string]slot
	// plain spares the letters of the plain alphabet a search in slots. A code of 0 is none.
	plain [styleCount][maxPlainLetters]slot
}

func (c *codebook) reset() {
	if c.slots == nil {
		c.slots = map[string]slot{}
	}
	clear(c.slots)
	clear(c.plain[:])
	clear(c.fonts)
	c.fonts = append(c.fonts[:0], make([]documentFont, styleCount)...)
}

func (c *codebook) slotOf(sym *symbol) slot {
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

func (c *codebook) slotOfLetter(style Style, letter letter, sym *symbol) slot {
	if letter.isASCII() {
		return slot{uint16(style), uint8(letter - 1 + firstCode)}
	}
	at := &c.plain[style][letter]
	if at.code == 0 {
		*at = c.slotOf(sym)
	}
	return *at
}
