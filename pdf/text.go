package pdf

import (
	"strconv"
	"strings"

	"vidimus/evidence"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// heading returns a bookmarked heading, to be kept with what follows it.
func (c *composer) heading(text string) *flow.Row {
	r := c.NewRow()
	r.Before, r.Bottom, r.Bookmark = blockSpace, 3, text
	return r.Cell(0, c.Width, flow.Start).Text(text, &c.theme.heading, c.tags.Add(tag.Root, tag.Heading))
}

func (c *composer) paragraph(text string, style *flow.Style, before float64) {
	r := c.NewRow()
	r.Before = before
	c.Place(r.Cell(0, c.Width, flow.Start).Text(text, style, c.tags.Add(tag.Root, tag.Paragraph)))
}

// footers puts the id and the page's number on every page.
func (c *composer) footers() {
	id, front := c.evidenceID(), c.File.FrontPages()
	template := fill(c.labels.Page, "{pages}", front+c.File.Pages())
	for page := range c.File.Pages() {
		mark := c.Text.Mark()
		c.Footer(page, id, &smallStyle, flow.Start)
		c.Footer(page, c.Shape(fill(template, "{page}", front+page+1), &smallStyle), &smallStyle, flow.End)
		c.Text.Release(mark)
	}
	c.referenceFooters()
}

func (c *composer) evidenceID() typeset.Text {
	return c.Text.Join(c.Mirrored, c.Shape(c.labels.EvidenceID+"  ", &smallStyle), c.Shape(c.issue.ID, &digestStyle))
}

// fill puts a number into a label.
func fill(label, name string, number int) string {
	return strings.Replace(label, name, strconv.Itoa(number), 1)
}

// time spells an instant in the document's zone, as 2026-10-25 09:12:44.250 +01:00.
func (c *composer) time(t evidence.Time) string {
	return string(t.Append(make([]byte, 0, 48), c.doc.Zone))
}

// value spells a value in style, or in the monospaced face if it is a digest.
func (c *composer) value(v evidence.Value, style *flow.Style) flow.Span {
	switch {
	case v.Kind == evidence.Null:
		return flow.Span{Text: "—", Style: style}
	case v.Kind == evidence.Boolean && v.Text == "true":
		return flow.Span{Text: c.labels.Yes, Style: style}
	case v.Kind == evidence.Boolean:
		return flow.Span{Text: c.labels.No, Style: style}
	case v.Kind == evidence.Text && isDigest(v.Text):
		return flow.Span{Text: v.Text, Style: &codeStyle}
	}
	return flow.Span{Text: v.Text, Style: style}
}

func isDigest(text string) bool {
	const shortest = 32
	return len(text) >= shortest && strings.TrimLeft(text, "0123456789abcdefABCDEF") == ""
}
