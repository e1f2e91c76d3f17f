package canvas

import (
	"strings"
	"sync"

	"codeberg.org/go-pdf/fpdf"
)

// Widths are those of a font's characters by their codes, in ems.
type Widths [256]float64

var standardWidths sync.Map

// StandardWidths returns the widths of the standard font that viewers use for a font's name, in WinAnsiEncoding.
func StandardWidths(name string) *Widths {
	family, style := "Helvetica", ""
	if strings.Contains(name, "Bold") {
		style += "B"
	}
	if strings.Contains(name, "Italic") || strings.Contains(name, "Oblique") {
		style += "I"
	}
	for _, other := range []string{"Courier", "Times"} {
		if strings.Contains(name, other) {
			family = other
		}
	}
	if name == "ZapfDingbats" {
		family = name
	}
	if known, ok := standardWidths.Load(family + style); ok {
		return known.(*Widths)
	}
	pdf, widths := fpdf.NewCustom(&fpdf.InitType{}), new(Widths)
	pdf.SetFont(family, style, 1)
	for code := range widths {
		widths[code] = float64(pdf.GetStringSymbolWidth(string([]byte{byte(code)}))) / 1000
	}
	standardWidths.Store(family+style, widths)
	return widths
}
