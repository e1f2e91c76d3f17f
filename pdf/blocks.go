package pdf

import (
	"cmp"

	"vidimus/evidence"
)

// blocks draws the document's lists, in the order that it asks for.
func (c *composer) blocks() error {
	for _, block := range c.doc.Output.Blocks() {
		if err := c.block(block); err != nil {
			return err
		}
	}
	return nil
}

func (c *composer) block(block evidence.Block) error {
	switch block {
	case evidence.FactsBlock:
		if len(c.doc.Facts) > 0 {
			c.Keep(c.heading(c.labels.Facts))
			c.facts(c.doc.Facts)
		}
	case evidence.PartiesBlock:
		return c.parties()
	case evidence.FilesBlock:
		c.files()
	case evidence.ChecksBlock:
		c.checks()
	case evidence.EventsBlock:
		c.timeline()
	case evidence.SectionsBlock:
		for i := range c.doc.Sections {
			if err := cmp.Or(c.section(&c.doc.Sections[i]), c.File.CheckSize()); err != nil {
				return err
			}
		}
	}
	return nil
}
