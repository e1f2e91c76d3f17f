package typeset

import (
	"bytes"
	"hash/crc32"
	"strconv"

	"github.com/klauspost/compress/zlib"

	"vidimus/internal/pdffile"
	"vidimus/pdf/typeset/truetype"
)

const (
	// Outlines shrink by only a third, at more than it costs to set them. A document's fonts are compressed once they
	// have passed this many bytes.
	uncompressedBytes = 48 << 10

	// With fewer letters than this, a font of just those is smaller than the style's whole ASCII, compressed.
	fewLetters = 44
)

var asciiNames = [styleCount]string{"NotoSans-Regular", "NotoSans-Bold", "NotoSansMono-Regular"}

// WriteFonts writes the fonts of all that was drawn, and appends the entries of the /Font resource dictionary.
func (s *Session) WriteFonts(dst []byte, w *pdffile.Writer) []byte {
	e := &s.embedder
	e.allowance = uncompressedBytes
	for index := range s.codes.fonts {
		font := &s.codes.fonts[index]
		var room [codesPerFont]byte
		codes := font.appendDrawn(room[:0])
		made := &e.font
		switch style := Style(index); {
		case len(codes) == 0:
			continue
		case index >= int(styleCount):
			e.build(font.symbols, codes, "Text")
		case len(codes) < fewLetters:
			e.build(alphabets[style]().ascii(), codes, asciiNames[style])
		default:
			made = asciiFonts[style]()
		}
		dst = made.write(w).Append(append(appendFontName(dst, index), ' '))
	}
	return dst
}

var asciiFonts = perStyle(func(style Style) *embeddedFont {
	var e embedder
	e.deflater, _ = zlib.NewWriterLevel(nil, zlib.BestCompression) // only a wrong level fails
	var codes []byte
	for code := range byte(asciiLetters) {
		codes = append(codes, firstCode+code)
	}
	e.build(alphabets[style]().ascii(), codes, asciiNames[style])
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
	font      embeddedFont
	truetype  truetype.Writer
	glyphs    []truetype.Glyph
	deflater  *zlib.Writer
	allowance int // of bytes left uncompressed
	scratch   []byte
}

func (font *embeddedFont) write(w *pdffile.Writer) pdffile.Ref {
	program, toUnicode := font.program.write(w), font.toUnicode.write(w)
	descriptor := w.New()
	w.Bytes(font.descriptor).Raw("/FontFile2 ").Ref(program).Raw(">>").End()
	dictionary := w.New()
	w.Bytes(font.dictionary).Raw("/FontDescriptor ").Ref(descriptor).Raw("/ToUnicode ").Ref(toUnicode).Raw(">>").End()
	return dictionary
}

func (s stream) write(w *pdffile.Writer) pdffile.Ref {
	ref := w.New()
	w.Raw("<<").Bytes(s.entries).EndStream(s.data)
	return ref
}

// build makes a font of the symbols that have one of the ascending codes. The others are left empty.
func (e *embedder) build(symbols []*symbol, codes []byte, name string) {
	font := &e.font
	first, last := codes[0], codes[len(codes)-1]
	e.glyphs = append(e.glyphs[:0], make([]truetype.Glyph, int(last-first)+1)...)
	for _, code := range codes {
		e.glyphs[code-first] = symbols[code-firstCode].Glyph
	}
	var ink truetype.Box
	e.scratch, ink = e.truetype.AppendFont(e.scratch[:0], first, e.glyphs)
	e.pack(&font.program)
	font.program.entries = appendNumbers(append(font.program.entries, "/Length1 "...), len(e.scratch))
	sum := crc32.ChecksumIEEE(e.scratch)
	e.scratch = appendToUnicode(e.scratch[:0], symbols, codes)
	e.pack(&font.toUnicode)
	name = subsetTag(crc32.Update(sum, crc32.IEEETable, e.scratch)) + name

	d := append(append(font.descriptor[:0], "<</Type/FontDescriptor/FontName/"...), name...)
	d = appendNumbers(append(d, "/FontBBox["...), ink.Left, ink.Bottom, ink.Right, ink.Top)
	font.descriptor = append(d, "]/Flags 4/ItalicAngle 0/Ascent 940/Descent -240/CapHeight 714/StemV 80"...)

	d = append(append(font.dictionary[:0], "<</Type/Font/Subtype/TrueType/BaseFont/"...), name...)
	d = appendNumbers(append(d, "/FirstChar "...), int(first))
	d = appendNumbers(append(d, "/LastChar "...), int(last))
	d = append(d, "/Widths["...)
	for _, g := range e.glyphs {
		d = append(appendNumbers(d, g.Width), ' ')
	}
	font.dictionary = append(d[:len(d)-1], ']')
}

// pack makes a stream of the scratch buffer.
func (e *embedder) pack(to *stream) {
	if len(e.scratch) <= e.allowance {
		e.allowance -= len(e.scratch)
		to.entries, to.data = to.entries[:0], append(to.data[:0], e.scratch...)
		return
	}
	out := bytes.NewBuffer(to.data[:0])
	if e.deflater == nil {
		e.deflater, _ = zlib.NewWriterLevel(out, zlib.BestSpeed) // only a wrong level fails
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

func appendNumbers(dst []byte, numbers ...int) []byte {
	for i, n := range numbers {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = strconv.AppendInt(dst, int64(n), 10)
	}
	return dst
}
