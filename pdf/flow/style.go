package flow

import (
	"vidimus/pdf/canvas"
	"vidimus/pdf/typeset"
)

// Style is how a text looks.
type Style struct {
	Face          typeset.Style
	Size, Leading float64
	Color         canvas.Color
	Label         bool // it names another text. A fax has neither a smaller size nor a grey for that, so there it is bold
}

// A fax has 98 lines to the inch, and no greys. In smaller text than this, the level strokes fall between its lines.
const faxSize, faxLeading = 12, 16

// SetFax makes all that is drawn from now on fit for a fax, whatever its style and colour, or ends that.
func (f *Flow) SetFax(fax bool) { f.Canvas.Fax = fax }

// Fax reports whether the pages are drawn for a fax.
func (f *Flow) Fax() bool { return f.Canvas.Fax }

// Drawn returns a style as it comes out on these pages.
func (f *Flow) Drawn(style *Style) Style {
	if !f.Fax() {
		return *style
	}
	drawn := Style{Face: style.Face, Size: max(style.Size, faxSize), Leading: max(style.Leading, faxLeading), Color: canvas.Black}
	if style.Label {
		drawn.Face = typeset.Bold
	}
	return drawn
}

// Shape shapes a text in a style.
func (f *Flow) Shape(text string, style *Style) typeset.Text {
	drawn := f.Drawn(style)
	return f.Text.Shape(text, drawn.Face, drawn.Size)
}
