package pdf

import (
	"math"

	"vidimus/evidence"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// entry is a value under its label.
type entry struct {
	label, value string
	style        *flow.Style
}

// facts draws facts in a grid, in reading order. Each takes as many of its columns as it needs.
func (c *composer) facts(facts []evidence.Fact) {
	const columns = 4
	pitch := math.Floor((c.Width + gutter) / columns)
	list := c.tags.Add(tag.Root, tag.List)
	rule := func(f flow.Fragment) {
		if f.First {
			c.rule(f.Top, hairline)
		}
	}
	for len(facts) > 0 {
		mark, r := c.Text.Mark(), c.NewRow()
		r.Top, r.Bottom, r.Decorate = 5, 5, rule
		for used := 0.0; len(facts) > 0 && used < columns; facts = facts[1:] {
			span := c.value(facts[0].Value, &valueStyle)
			label, value := c.shapeEntry(entry{facts[0].Label, span.Text, span.Style})
			taken := min(columns, math.Ceil((max(label.Width, value.Width)+gutter)/pitch))
			if used+taken > columns {
				break
			}
			c.shapedField(r.Cell(used*pitch, taken*pitch-gutter, flow.Start), list, label, value, span.Style)
			used += taken
		}
		c.Place(r)
		c.Text.Release(mark)
	}
}

func (c *composer) shapeEntry(e entry) (label, value typeset.Text) {
	return c.Shape(e.label, &labelStyle), c.Shape(e.value, e.style)
}

// field adds a value under its label to the current cell, as an item of list.
func (c *composer) field(r *flow.Row, list tag.Element, label, value string, style *flow.Style) {
	c.shapedField(r, list, c.Shape(label, &labelStyle), c.Shape(value, style), style)
}

func (c *composer) shapedField(r *flow.Row, list tag.Element, label, value typeset.Text, style *flow.Style) {
	item := c.tags.Add(list, tag.Item)
	r.Shaped(label, &labelStyle, c.tags.Add(item, tag.ItemLabel)).Shaped(value, style, c.tags.Add(item, tag.ItemBody))
}
