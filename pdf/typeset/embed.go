package typeset

import (
	"hash/crc32"

	"vidimus/internal/pdffile"
	"vidimus/pdf/typeset/truetype"
)

var mainFontNames = [styleCount]string{"NotoSans-Regular", "NotoSans-Bold", "NotoSansMono-Regular"}

// WriteFonts writes a subset of each font with just the glyphs that were drawn, and appends the entries of the /Font
// resource dictionary.
func (s *Session) WriteFonts(dst []byte, w *pdffile.Writer) []byte {
	e := &s.embedder
	mainToUnicode := e.writeStream(w, appendMainToUnicode(e.scratch[:0], s.codes.extra))
	for index := range s.codes.fonts {
		font := &s.codes.fonts[index]
		codes := font.appendDrawn(make([]byte, 0, codesPerFont))
		if len(codes) == 0 {
			continue
		}
		e.glyphs = append(e.glyphs[:0], make([]truetype.Glyph, int(codes[len(codes)-1]-codes[0])+1)...)
		for _, code := range codes {
			e.glyphs[code-codes[0]] = s.codes.symbolOf(slot{uint16(index), code}).Glyph
		}
		name, toUnicode := "Text", mainToUnicode
		if index < int(styleCount) {
			name = mainFontNames[index]
		} else {
			toUnicode = e.writeStream(w, appendToUnicode(e.scratch[:0], font.symbols, codes))
		}
		dst = e.writeFont(w, name, codes[0], toUnicode).Append(append(appendFontName(dst, index), ' '))
	}
	return dst
}

// embedder writes fonts, and keeps its buffers from one to the next.
type embedder struct {
	truetype truetype.Writer
	glyphs   []truetype.Glyph // of one font, by code; those that were not drawn are empty
	scratch  []byte
}

func (e *embedder) writeStream(w *pdffile.Writer, scratch []byte) pdffile.Ref {
	e.scratch = scratch
	ref := w.New()
	w.Raw("<<").EndCompressed(scratch)
	return ref
}

// writeFont writes a simple TrueType font of the glyphs, which have the codes from first on.
func (e *embedder) writeFont(w *pdffile.Writer, name string, first byte, toUnicode pdffile.Ref) pdffile.Ref {
	var ink truetype.Box
	e.scratch, ink = e.truetype.AppendFont(e.scratch[:0], first, e.glyphs)
	name = subsetTag(crc32.ChecksumIEEE(e.scratch)) + name
	program := w.New()
	w.Raw("<</Length1 ").Int(len(e.scratch)).EndCompressed(e.scratch)

	descriptor := w.NewPacked()
	w.Raw("<</Type/FontDescriptor/FontName/").Raw(name).Raw("/FontFile2 ").Ref(program)
	w.Raw("/FontBBox[").Numbers(float64(ink.Left), float64(ink.Bottom), float64(ink.Right), float64(ink.Top))
	w.Raw("]/Flags 4/ItalicAngle 0/Ascent 940/Descent -240/CapHeight 714/StemV 80>>").End()

	dictionary := w.NewPacked()
	w.Raw("<</Type/Font/Subtype/TrueType/BaseFont/").Raw(name).Raw("/FontDescriptor ").Ref(descriptor).Raw("/ToUnicode ").Ref(toUnicode)
	w.Raw("/FirstChar ").Int(int(first)).Raw("/LastChar ").Int(int(first) + len(e.glyphs) - 1).Raw("/Widths[")
	for _, g := range e.glyphs {
		w.Int(g.Width).Raw(" ")
	}
	w.Raw("]>>").End()
	return dictionary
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
