package pdf

import (
	"strings"

	"vidimus/pdf/flow"
	"vidimus/pdf/typeset"
)

// PreviewID stands for the id in a preview. It is as long as a real one, so that it takes the same room.
const PreviewID = "preview_not_evidence_00000000000"

func (c *composer) previewBadge() string { return c.labels.Preview + " · " + c.labels.NotEvidence }

// watermark marks every page as a preview. It is drawn over all else, so that no picture or submitted page covers it,
// and in outline, so that it covers no word.
func (c *composer) watermark() {
	const outlined = "0.87 0.3 0.3 RG 0.5 w 1 j 1 Tr "
	style := &flow.Style{Face: typeset.Regular, Size: 48, Leading: 72}
	operators, width, height := c.Detached(c.Shape(c.previewBadge(), style), style)
	c.File.SetWatermark(append([]byte(outlined), operators...), width, height)
}

// unlessPreview returns a text of the service's block, or in a preview its replacement. That is made as many lines
// long, so that the pages break where those of the evidence will.
func (c *composer) unlessPreview(text, replacement string, style *flow.Style, width float64) string {
	if !c.issue.Preview {
		return text
	}
	lines := func(text string) int { return len(c.Text.Break(nil, c.Shape(text, style), width)) }
	return replacement + strings.Repeat("\n", max(0, lines(text)-lines(replacement)))
}
