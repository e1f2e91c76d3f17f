// Package fonts holds the fonts built into Vidimus and reads an operator's own.
package fonts

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync/atomic"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"

	"vidimus/pdf/typeset/truetype"
)

// Face is one weight of one typeface. It never changes, so goroutines may share it.
type Face struct {
	// ID tells its outlines from those of every other face in the process.
	ID       uint64
	Shaping  *font.Font
	Outlines *truetype.Outlines
	// Embolden is set when a regular face stands in for a bold one that there is not.
	Embolden bool
}

// Has reports whether the face can draw r.
func (f *Face) Has(r rune) bool {
	id, found := f.Shaping.NominalGlyph(r)
	return found && id != 0
}

// Advance is a glyph's own width, in thousandths of the size.
func (f *Face) Advance(id font.GID) int {
	metrics := font.Face{Font: f.Shaping}
	return f.Outlines.Scale(int32(metrics.HorizontalAdvance(id)))
}

var facesRead atomic.Uint64

// shapingTables is all that the shaper is shown, in a file's order: it parses and keeps whatever it finds.
var shapingTables = []string{"GDEF", "GPOS", "GSUB", "OS/2", "cmap", "head", "hhea", "hmtx", "kern", "maxp"}

func readFace(file *ot.Loader) (*Face, error) {
	if !mayEmbed(file) {
		return nil, errors.New("its licence flags forbid embedding a subset of it in a PDF")
	}
	outlines, err := truetype.ReadOutlines(file)
	if err != nil {
		return nil, err
	}
	var kept []ot.Table
	for _, name := range shapingTables {
		tag := ot.MustNewTag(name)
		if content, err := file.RawTable(tag); err == nil {
			kept = append(kept, ot.Table{Tag: tag, Content: content})
		}
	}
	slim, err := ot.NewLoader(bytes.NewReader(ot.WriteTTF(kept)))
	if err != nil {
		return nil, err
	}
	shaping, err := font.NewFont(slim)
	if err != nil {
		return nil, err
	}
	return &Face{ID: facesRead.Add(1), Shaping: shaping, Outlines: outlines}, nil
}

// mayEmbed reads fsType, since PDF/A allows only fonts that may be embedded.
func mayEmbed(file *ot.Loader) bool {
	const usage, restricted, noSubsetting, bitmapsOnly = 0x000F, 0x0002, 0x0100, 0x0200
	os2, err := file.RawTable(ot.MustNewTag("OS/2"))
	if err != nil || len(os2) < 10 {
		return true
	}
	flags := binary.BigEndian.Uint16(os2[8:])
	return flags&usage != restricted && flags&(noSubsetting|bitmapsOnly) == 0
}
