// Package truetype reads glyph outlines from OpenType fonts, and writes small unhinted TrueType fonts out of them.
package truetype

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/cff"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
)

// Em is the size of the em square in every length that this package takes or gives. It is also PDF's.
const Em = 1000

// The layout of an entry of the glyf table: https://learn.microsoft.com/typography/opentype/spec/glyf
const (
	headerSize = 10

	wordArguments   = 0x0001
	offsetArguments = 0x0002
	uniformScale    = 0x0008
	moreComponents  = 0x0020
	separateScales  = 0x0040
	matrixScale     = 0x0080
	hasInstructions = 0x0100
	useMyMetrics    = 0x0200
	unscaledOffset  = 0x1000

	scaleOne = 1 << 14
)

var be = binary.BigEndian

// Outlines holds the glyphs of one font as they are in its file. Parsed, they would take several times the memory.
type Outlines struct {
	glyf    []byte
	offsets []uint32
	cff     *cff.CFF // in place of those two, for a font with PostScript outlines
	scale   float64
}

// ReadOutlines reads a font's outlines, of either kind.
func ReadOutlines(file *ot.Loader) (*Outlines, error) {
	head, _, err := font.LoadHeadTable(file, nil)
	if err != nil {
		return nil, err
	}
	// A component can be enlarged to just under twice its size.
	if head.Upem() <= Em/2 {
		return nil, fmt.Errorf("its em of %d units is too coarse", head.Upem())
	}
	o := &Outlines{scale: Em / float64(head.Upem())}
	if table, err := file.RawTable(ot.MustNewTag("CFF ")); err == nil {
		o.cff, err = cff.Parse(table)
		return o, err
	}
	if o.glyf, err = file.RawTable(ot.MustNewTag("glyf")); err != nil {
		return nil, errors.New("it has neither TrueType nor CFF outlines")
	}
	return o, o.locateGlyphs(file, head.IndexToLocFormat == 1)
}

// locateGlyphs checks every glyph once, so that nothing can fail when a document is written.
func (o *Outlines) locateGlyphs(file *ot.Loader, longOffsets bool) error {
	rawMaxp, maxpErr := file.RawTable(ot.MustNewTag("maxp"))
	maxp, _, countErr := tables.ParseMaxp(rawMaxp)
	loca, locaErr := file.RawTable(ot.MustNewTag("loca"))
	offsets, offsetsErr := tables.ParseLoca(loca, int(maxp.NumGlyphs), longOffsets)
	if err := cmp.Or(maxpErr, countErr, locaErr, offsetsErr); err != nil {
		return err
	}
	o.offsets = offsets
	for id := range o.count() {
		if offsets[id] > offsets[id+1] || int(offsets[id+1]) > len(o.glyf) || !o.wellFormed(o.entry(uint16(id))) {
			return fmt.Errorf("its glyph %d is damaged", id)
		}
	}
	return nil
}

// Has reports whether there is a sound glyph of that id, other than the one for missing characters.
func (o *Outlines) Has(id font.GID) bool {
	if o.cff != nil {
		_, _, err := o.cff.LoadGlyph(uint16(id))
		return id != 0 && err == nil
	}
	return id != 0 && int(id) < o.count()
}

// Scale converts a length in the font's own units.
func (o *Outlines) Scale(length int32) int { return int(math.Round(float64(length) * o.scale)) }

func (o *Outlines) count() int { return len(o.offsets) - 1 }

// entry is empty for a glyph that draws nothing.
func (o *Outlines) entry(id uint16) []byte {
	if o.cff != nil {
		segments, _, _ := o.cff.LoadGlyph(id) // a damaged one has none, and Has said so
		return entryOf(segments)
	}
	if int(id) >= o.count() {
		return nil
	}
	return o.glyf[o.offsets[id]:o.offsets[int(id)+1]]
}

func (o *Outlines) wellFormed(entry []byte) bool {
	switch {
	case len(entry) < headerSize+2:
		return len(entry) == 0
	case isComposite(entry):
		complete := false
		for component := range components(entry) {
			if int(be.Uint16(component[2:])) >= o.count() {
				return false
			}
			complete = be.Uint16(component)&moreComponents == 0
		}
		return complete
	}
	at := instructionsAt(entry)
	return at+2 <= len(entry) && at+2+int(be.Uint16(entry[at:])) <= len(entry)
}

func isComposite(entry []byte) bool { return int16(be.Uint16(entry)) < 0 }

// instructionsAt finds the length of a simple glyph's hinting, which the hinting itself follows.
func instructionsAt(entry []byte) int { return headerSize + 2*int(be.Uint16(entry)) }

// components yields each record of a composite glyph: its flags, a glyph id and a placement.
func components(entry []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := entry[headerSize:]; len(rest) >= 2; {
			flags := be.Uint16(rest)
			size := componentSize(flags)
			if size > len(rest) || !yield(rest[:size]) || flags&moreComponents == 0 {
				return
			}
			rest = rest[size:]
		}
	}
}

func componentSize(flags uint16) int {
	size := 6
	if flags&wordArguments != 0 {
		size += 2
	}
	switch {
	case flags&uniformScale != 0:
		size += 2
	case flags&separateScales != 0:
		size += 4
	case flags&matrixScale != 0:
		size += 8
	}
	return size
}
