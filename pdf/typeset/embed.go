package typeset

import (
	"bytes"
	"hash/crc32"
	"strconv"
	"unicode/utf16"

	"github.com/klauspost/compress/zlib"

	"vidimus/pdf/typeset/truetype"
)

// ObjectWriter adds objects to a PDF and returns their numbers. It must not keep the slices.
type ObjectWriter interface {
	Object(body []byte) int
	// Stream is given its dictionary's entries but /Length, and data that is already encoded.
	Stream(entries, data []byte) int
}

// WriteFonts writes the fonts of all that was drawn, and appends the entries of the /Font resource dictionary.
func (s *Session) WriteFonts(dst []byte, w ObjectWriter) []byte {
	for index, font := range s.codes.fonts {
		if !font.drawn {
			continue
		}
		made := &s.embedder.font
		if index < int(styleCount) {
			made = asciiFonts[index]()
		} else {
			s.embedder.build(font.symbols, "Text", zlib.BestSpeed)
		}
		dst = appendReference(append(appendFontName(dst, index), ' '), s.embedder.write(made, w))
	}
	return dst
}

var asciiFonts = perStyle(func(style Style) *embeddedFont {
	var e embedder
	names := [styleCount]string{"NotoSans-Regular", "NotoSans-Bold", "NotoSansMono-Regular"}
	e.build(alphabets[style]().symbols[spaceLetter:][:asciiLetters], names[style], zlib.BestCompression)
	font := e.font
	return &font
})

// embeddedFont is the objects of a simple TrueType font, each dictionary cut off before its references.
type embeddedFont struct {
	program, toUnicode     stream
	descriptor, dictionary []byte
}

type stream struct{ entries, data []byte }

// embedder builds fonts, and keeps its buffers from one to the next.
type embedder struct {
	font     embeddedFont
	truetype truetype.Writer
	glyphs   []truetype.Glyph
	deflater *zlib.Writer
	scratch  []byte
}

func (e *embedder) write(font *embeddedFont, w ObjectWriter) int {
	program := w.Stream(font.program.entries, font.program.data)
	toUnicode := w.Stream(font.toUnicode.entries, font.toUnicode.data)
	e.scratch = appendReference(append(append(e.scratch[:0], font.descriptor...), "/FontFile2 "...), program)
	descriptor := w.Object(append(e.scratch, ">>"...))
	e.scratch = appendReference(append(append(e.scratch[:0], font.dictionary...), "/FontDescriptor "...), descriptor)
	e.scratch = append(appendReference(append(e.scratch, "/ToUnicode "...), toUnicode), ">>"...)
	return w.Object(e.scratch)
}

func (e *embedder) build(symbols []*symbol, name string, level int) {
	font := &e.font
	e.glyphs = e.glyphs[:0]
	for _, sym := range symbols {
		e.glyphs = append(e.glyphs, sym.Glyph)
	}
	var ink truetype.Box
	e.scratch, ink = e.truetype.AppendFont(e.scratch[:0], firstCode, e.glyphs)
	e.pack(&font.program, level)
	font.program.entries = appendNumbers(append(font.program.entries, "/Length1 "...), len(e.scratch))
	sum := crc32.ChecksumIEEE(e.scratch)
	e.scratch = appendToUnicode(e.scratch[:0], symbols)
	e.pack(&font.toUnicode, level)
	name = subsetTag(crc32.Update(sum, crc32.IEEETable, e.scratch)) + name

	d := append(append(font.descriptor[:0], "<</Type/FontDescriptor/FontName/"...), name...)
	d = appendNumbers(append(d, "/FontBBox["...), ink.Left, ink.Bottom, ink.Right, ink.Top)
	font.descriptor = append(d, "]/Flags 4/ItalicAngle 0/Ascent 940/Descent -240/CapHeight 714/StemV 80"...)

	d = append(append(font.dictionary[:0], "<</Type/Font/Subtype/TrueType/BaseFont/"...), name...)
	d = appendNumbers(append(d, "/FirstChar "...), firstCode)
	d = appendNumbers(append(d, "/LastChar "...), firstCode+len(symbols)-1)
	d = append(d, "/Widths["...)
	for _, sym := range symbols {
		d = append(appendNumbers(d, sym.Width), ' ')
	}
	font.dictionary = append(d[:len(d)-1], ']')
}

// pack makes a stream of the scratch buffer.
func (e *embedder) pack(to *stream, level int) {
	out := bytes.NewBuffer(to.data[:0])
	if e.deflater == nil {
		e.deflater, _ = zlib.NewWriterLevel(out, level) // only a wrong level fails
	}
	e.deflater.Reset(out)
	_, _ = e.deflater.Write(e.scratch) // a buffer takes all
	_ = e.deflater.Close()
	to.entries, to.data = append(to.entries[:0], "/Filter/FlateDecode"...), out.Bytes()
}

// subsetTag is the six capitals that tell one subset from another (ISO 32000-1, 9.6.4).
func subsetTag(sum uint32) string {
	tag := []byte("AAAAAA+")
	for i := range 6 {
		tag[i] += byte(sum % 26)
		sum /= 26
	}
	return string(tag)
}

func appendToUnicode(dst []byte, symbols []*symbol) []byte {
	const maxEntries = 100 // in one section of a CMap
	dst = append(dst, `/CIDInit/ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def
/CMapName/Adobe-Identity-UCS def/CMapType 2 def
1 begincodespacerange
<00><FF>
endcodespacerange
`...)
	for start := 0; start < len(symbols); start += maxEntries {
		section := symbols[start:min(start+maxEntries, len(symbols))]
		dst = append(appendNumbers(dst, len(section)), " beginbfchar\n"...)
		for i, sym := range section {
			dst = append(appendHex(append(dst, '<'), byte(firstCode+start+i)), "><"...)
			for _, r := range sym.text {
				var units [2]uint16
				for _, unit := range utf16.AppendRune(units[:0], r) {
					dst = appendHex(appendHex(dst, byte(unit>>8)), byte(unit))
				}
			}
			dst = append(dst, ">\n"...)
		}
		dst = append(dst, "endbfchar\n"...)
	}
	return append(dst, "endcmap CMapName currentdict/CMap defineresource pop end end"...)
}

func appendHex(dst []byte, b byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, digits[b>>4], digits[b&15])
}

func appendNumbers(dst []byte, numbers ...int) []byte {
	for i, n := range numbers {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = strconv.AppendInt(dst, int64(n), 10)
	}
	return dst
}

func appendReference(dst []byte, object int) []byte {
	return append(appendNumbers(dst, object), " 0 R"...)
}
