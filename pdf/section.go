package pdf

import (
	"vidimus/evidence"
	"vidimus/pdf/tag"
)

// section draws a free block: its heading, text, facts, table and image.
func (c *composer) section(s *evidence.Section) error {
	mark := c.Text.Mark()
	defer c.Text.Release(mark)

	space := float64(blockSpace)
	if s.Heading != "" {
		heading := c.heading(s.Heading)
		if s.Text == "" && len(s.Facts) == 0 && s.Table == nil && s.Image == nil {
			c.Place(heading)
			return nil
		}
		c.Keep(heading)
		space = 0
	}
	separate := func() {
		r := c.NewRow()
		r.Before, space = space, partSpace
		c.Keep(r)
	}
	if s.Text != "" {
		separate()
		c.paragraph(s.Text, &proseStyle, 0)
	}
	if len(s.Facts) > 0 {
		separate()
		c.facts(s.Facts)
	}
	if s.Table != nil {
		separate()
		c.Table(c.dataTable(s.Table), tag.Root)
	}
	if s.Image != nil {
		separate()
		return c.sectionImage(s.Image, s.Heading)
	}
	return nil
}
