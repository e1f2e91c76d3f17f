package truetype

import "math"

// Writer builds fonts, and keeps its buffers from one to the next. The zero Writer is ready.
type Writer struct {
	glyf, loca, hmtx []byte
	ink              Box
	widest           int

	// Outlines that are only components of other glyphs follow the glyphs that have a code.
	coded      int
	components []source
	numbers    map[source]uint16
}

type source struct {
	from *Outlines
	id   uint16
}

// AppendFont appends a symbolic font that shows glyphs for the codes from firstCode on, and bounds its ink.
func (w *Writer) AppendFont(dst []byte, firstCode byte, glyphs []Glyph) ([]byte, Box) {
	w.reset(len(glyphs))
	w.endGlyph(0, 0) // .notdef
	for _, glyph := range glyphs {
		ink := glyph.Ink()
		switch {
		case ink == Box{}:
		case glyph.isVerbatim():
			w.copyOutline(source{glyph.From, glyph.Parts[0].ID})
		default:
			w.compose(glyph, ink)
		}
		w.ink = w.ink.union(ink)
		w.endGlyph(glyph.Width, ink.Left)
	}
	for i := 0; i < len(w.components); i++ { // copying a component may add more
		w.endGlyph(0, w.copyOutline(w.components[i]))
	}
	return w.appendTables(dst, firstCode), w.ink
}

func (w *Writer) reset(coded int) {
	if w.numbers == nil {
		w.numbers = map[source]uint16{}
	}
	clear(w.numbers)
	w.glyf, w.hmtx, w.components = w.glyf[:0], w.hmtx[:0], w.components[:0]
	w.loca = be.AppendUint32(w.loca[:0], 0)
	w.coded, w.ink, w.widest = coded, Box{}, 0
}

func (w *Writer) endGlyph(width, left int) {
	if len(w.glyf)%2 != 0 {
		w.glyf = append(w.glyf, 0)
	}
	w.loca = be.AppendUint32(w.loca, uint32(len(w.glyf)))
	w.hmtx = appendWords(w.hmtx, width, left)
	w.widest = max(w.widest, width)
}

// copyOutline copies an outline without its hinting, and returns its left edge.
func (w *Writer) copyOutline(outline source) int {
	entry := outline.from.entry(outline.id)
	switch {
	case len(entry) == 0:
		return 0
	case isComposite(entry):
		w.glyf = append(w.glyf, entry[:headerSize]...)
		for component := range components(entry) {
			flags := be.Uint16(component) &^ (hasInstructions | useMyMetrics)
			w.glyf = appendWords(w.glyf, int(flags), w.number(source{outline.from, be.Uint16(component[2:])}))
			w.glyf = append(w.glyf, component[4:]...)
		}
	default:
		at := instructionsAt(entry)
		w.glyf = append(append(w.glyf, entry[:at]...), 0, 0)
		w.glyf = append(w.glyf, entry[at+2+int(be.Uint16(entry[at:])):]...)
	}
	return int(int16(be.Uint16(entry[2:])))
}

func (w *Writer) compose(glyph Glyph, ink Box) {
	w.glyf = appendWords(w.glyf, -1, ink.Left, ink.Bottom, ink.Right, ink.Top)
	for i, part := range glyph.Parts {
		flags := wordArguments | offsetArguments
		if i < len(glyph.Parts)-1 {
			flags |= moreComponents
		}
		number := w.number(source{glyph.From, part.ID})
		if scale := glyph.From.scale; scale == 1 {
			w.glyf = appendWords(w.glyf, flags, number, part.X, part.Y)
		} else {
			w.glyf = appendWords(w.glyf, flags|uniformScale|unscaledOffset, number, part.X, part.Y, int(math.Round(scale*scaleOne)))
		}
	}
}

// number gives a component its glyph id in the new font.
func (w *Writer) number(component source) int {
	number, known := w.numbers[component]
	if !known {
		number = uint16(1 + w.coded + len(w.components))
		w.numbers[component] = number
		w.components = append(w.components, component)
	}
	return int(number)
}

func appendWords(dst []byte, words ...int) []byte {
	for _, word := range words {
		dst = be.AppendUint16(dst, uint16(word))
	}
	return dst
}
