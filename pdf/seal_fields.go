package pdf

import (
	"math"

	"vidimus/evidence"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// sealFields adds the id, the time, the sealer and the client to the service's block, two to a line if there is room.
func (c *composer) sealFields(r *flow.Row, width float64, list tag.Element) {
	fields := make([]pair, 0, 4)
	var labelWidths [2]float64
	for _, field := range [...]entry{
		{c.labels.EvidenceID, c.issue.ID, &codeStyle},
		{c.labels.SealedAt, c.time(evidence.Time{Second: c.issue.SealedAt}), &cellStyle},
		{c.labels.SealedBy, c.issue.Sealer, &cellStyle},
		{c.labels.SubmittedBy, c.issue.Client, &cellStyle},
	} {
		if field.value != "" || len(fields) < 2 {
			p, column := c.shapePair(field), len(fields)%2
			fields, labelWidths[column] = append(fields, p), max(labelWidths[column], math.Ceil(p.label.Width))
		}
	}
	second := math.Ceil(labelWidths[1] + pairSpace + fields[1].value.Width)
	first := min(width-gutter-second, math.Floor(width/2)+gutter)
	abreast := labelWidths[0]+pairSpace+fields[0].value.Width <= first
	for i, field := range fields {
		switch {
		case !abreast:
			c.pair(r.Tier(), list, field, 0, max(labelWidths[0], labelWidths[1]), width, 0)
		case i%2 == 0:
			c.pair(r.Tier(), list, field, 0, labelWidths[0], first, 0)
		default:
			c.pair(r, list, field, first+gutter, labelWidths[1], width-first-gutter, 0)
		}
	}
}

// verifyLink adds the address of the public page, on the line of its label if both fit.
func (c *composer) verifyLink(r *flow.Row, width float64, paragraph tag.Element) {
	label := c.Shape(c.labels.Verify, &sealStyle)
	r.Tier().Cell(0, width, flow.Start).Shaped(label, &sealStyle, c.tags.Add(paragraph, tag.Span))
	if x := math.Ceil(label.Width) + 3; x+c.Shape(c.issue.VerifyURL, &c.theme.link).Width <= width {
		r.Cell(x, width-x, flow.Start)
	}
	r.Link(c.issue.VerifyURL, &c.theme.link, paragraph)
}
