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

func (c *composer) entry(fact *evidence.Fact, style *flow.Style) entry {
	if fact.Time != nil {
		return entry{fact.Label, c.time(*fact.Time), style}
	}
	value := c.value(fact.Value, style)
	return entry{fact.Label, value.Text, value.Style}
}

// facts draws facts in a grid, in reading order. Each takes as many of its columns as it needs.
func (c *composer) facts(facts []evidence.Fact) {
	const columns = 4
	pitch := math.Floor((c.Width + gutter) / columns)
	list := c.tags.Add(tag.Root, tag.List)
	for len(facts) > 0 {
		mark, r := c.Text.Mark(), c.NewRow()
		r.Top, r.Bottom, r.Decorate = 5, 5, c.ruleAbove
		for used := 0.0; len(facts) > 0 && used < columns; facts = facts[1:] {
			fact := c.entry(&facts[0], &valueStyle)
			label, value := c.shapeEntry(fact)
			taken := min(columns, math.Ceil((max(label.Width, value.Width)+gutter)/pitch))
			if used+taken > columns {
				break
			}
			c.shapedField(r.Cell(used*pitch, taken*pitch-gutter, flow.Start), list, label, value, fact.style)
			used += taken
		}
		c.Place(r)
		c.Text.Release(mark)
	}
}

func (c *composer) shapeEntry(e entry) (label, value typeset.Text) {
	return c.Shape(e.label, &labelStyle), c.Shape(e.value, e.style)
}

// shapedField adds a value under its label to the current cell, as an item of list.
func (c *composer) shapedField(r *flow.Row, list tag.Element, label, value typeset.Text, style *flow.Style) {
	item := c.tags.Add(list, tag.Item)
	r.Shaped(label, &labelStyle, c.tags.Add(item, tag.ItemLabel)).Shaped(value, style, c.tags.Add(item, tag.ItemBody))
}

func (c *composer) ruleAbove(f flow.Fragment) {
	if f.First {
		c.rule(f.Top, hairline)
	}
}

// pair is a value that is to stand beside its label.
type pair struct {
	label, value typeset.Text
	style        *flow.Style
}

const pairSpace = 8 // between the two

func (c *composer) shapePair(e entry) pair {
	return pair{c.Shape(e.label, &termStyle), c.Shape(e.value, e.style), e.style}
}

// pair adds a label and its value to the current tier, as an item of list. A value goes under its label if that
// keeps it from being cut in the middle of a word.
func (c *composer) pair(r *flow.Row, list tag.Element, p pair, x, labelWidth, width, gap float64) {
	item, inset := c.tags.Add(list, tag.Item), labelWidth+pairSpace
	if p.value.MinWidth > width-inset && p.value.MinWidth <= width {
		r.Cell(x, width, flow.Start).Gap(gap).Shaped(p.label, &termStyle, c.tags.Add(item, tag.ItemLabel))
	} else {
		r.Cell(x, labelWidth, flow.Start).Gap(gap).Shaped(p.label, &termStyle, c.tags.Add(item, tag.ItemLabel))
		r.Cell(x+inset, width-inset, flow.Start).Gap(gap)
	}
	r.Shaped(p.value, p.style, c.tags.Add(item, tag.ItemBody))
}
