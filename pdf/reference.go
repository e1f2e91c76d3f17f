package pdf

import (
	"strings"

	"vidimus/internal/pdffile"
	"vidimus/pdf/flow"
	"vidimus/pdf/typeset"
)

// referenceFooters puts the reference on every page, over the id, so that a loose sheet finds its way back to its file.
func (c *composer) referenceFooters() {
	if strings.TrimSpace(c.doc.Reference) == "" {
		return
	}
	line := c.referenceLine(min(c.Width, c.PageHeight-2*flow.Margin))
	for page := range c.File.Pages() {
		c.FooterLine(page, 1, line, &smallStyle, flow.Start)
	}
}

// referenceLine shortens a reference that passes the width. It stands whole under the title.
func (c *composer) referenceLine(width float64) typeset.Text {
	label, reference := c.Shape(c.labels.Reference+"  ", &smallStyle), strings.Join(strings.Fields(c.doc.Reference), " ")
	for limit := 160; ; limit = limit * 7 / 8 {
		line := c.Text.Join(c.Mirrored, label, c.Shape(pdffile.Clip(reference, limit), &smallStyle))
		if line.Width <= width || limit == 1 {
			return line
		}
	}
}
