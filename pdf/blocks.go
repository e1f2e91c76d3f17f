package pdf

import "vidimus/evidence"

// blocks draws the document's lists, in the order that it asks for.
func (c *composer) blocks() error {
	for _, block := range c.doc.Output.Blocks() {
		c.TurnBack()
		if err := c.block(block); err != nil {
			return err
		}
	}
	return nil
}

// turnForLog begins the file in landscape if a table that needs it comes first, and would leave an upright page all but empty.
func (c *composer) turnForLog() {
	doc := c.doc
	if len(doc.Sections) == 0 || doc.Sections[0].Table == nil {
		return
	}
	sizes := map[evidence.Block]int{
		evidence.PartiesBlock: len(doc.Parties), evidence.FilesBlock: len(doc.Files), evidence.ChecksBlock: len(doc.Checks), evidence.EventsBlock: len(doc.Events),
	}
	for _, block := range doc.Output.Blocks() {
		if sizes[block] > 0 {
			return
		}
		if block == evidence.SectionsBlock && c.NeedsTurning(c.dataTable(doc.Sections[0].Table)) {
			c.TurnFirstPage()
		}
	}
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
		return c.sections()
	}
	return nil
}
