package pdf

import (
	"cmp"
	"math"

	"vidimus/evidence"
	"vidimus/evidence/picture"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// sections draws the free blocks. Those in a run that hold only a small image each share a row.
func (c *composer) sections() error {
	for rest := c.doc.Sections; len(rest) > 0; {
		if err := c.turnBackFor(&rest[0]); err != nil {
			return err
		}
		count, err := c.imagesAbreast(rest)
		switch {
		case err != nil:
		case count > 1:
			err = c.imageRow(rest[:count])
		default:
			err = c.section(&rest[0])
		}
		if err = cmp.Or(err, c.File.CheckSize()); err != nil {
			return err
		}
		rest = rest[count:]
	}
	return nil
}

func (c *composer) columnWidth(count int) float64 {
	return math.Floor((c.Width+gutter)/float64(count)) - gutter
}

// imagesAbreast returns how many of the first sections fit in a row, which is at least one. Either each has a heading,
// or all stand under that of the first.
func (c *composer) imagesAbreast(sections []evidence.Section) (int, error) {
	const most, leastScale = 3, 0.85 // as for a table that is too wide
	count, widest := 1, 0.0
	for i := range min(most, len(sections)) {
		s := &sections[i]
		if s.Image == nil || s.Text != "" || len(s.Facts) > 0 || s.Table != nil ||
			i > 0 && s.Heading != "" && sections[i-1].Heading == "" || i > 1 && s.Heading == "" && sections[i-1].Heading != "" {
			break
		}
		embedded, err := c.embedSubmitted(s.Image)
		if err != nil {
			return 1, err
		}
		widest = max(widest, c.figure(embedded, c.Width, c.imageHeight(), pointsPerPixel, "").Width)
		if picture.IsLong(embedded.Width, embedded.Height) || leastScale*widest > c.columnWidth(i+1) {
			break
		}
		count = i + 1
	}
	return count, nil
}

func (c *composer) imageRow(sections []evidence.Section) error {
	defer c.Text.Release(c.Text.Mark())
	r, width, headed := c.NewRow(), c.columnWidth(len(sections)), sections[1].Heading != ""
	r.Before, r.Whole = blockSpace, true
	if heading := sections[0].Heading; heading != "" && !headed {
		c.Keep(c.heading(heading))
		r.Before = 0
	}
	for i := range sections {
		s := &sections[i]
		r.Cell(float64(i)*(width+gutter), width, flow.Start)
		if headed {
			r.Text(s.Heading, &c.theme.heading, c.tags.Add(tag.Root, tag.Heading)).Gap(3)
		}
		if err := c.image(r.Gap(imageSpace), s.Image, cmp.Or(s.Heading, sections[0].Heading), width, c.imageHeight(), tag.Root); err != nil {
			return err
		}
	}
	r.Decorate = func(f flow.Fragment) {
		for i := range sections {
			if headed && f.First {
				c.File.Bookmark(sections[i].Heading, c.PageHeight-f.Top+8)
			}
		}
	}
	c.Place(r)
	return nil
}
