package pdf

import (
	"cmp"
	"math"
	"slices"

	"vidimus/evidence"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

const (
	cardPadding     = 10
	cardSpace       = 10
	signatureHeight = 64
)

// parties draws the parties as cards side by side if each has little to show, and otherwise each in a row across the page.
func (c *composer) parties() error {
	if len(c.doc.Parties) == 0 {
		return nil
	}
	c.Keep(c.heading(c.labels.Parties))
	if len(c.doc.Parties) == 1 || c.Fax() || slices.ContainsFunc(c.doc.Parties, outgrowsCard) {
		return c.partyRows()
	}
	return c.cards()
}

// outgrowsCard reports whether a party's card would take more than about a quarter of the page's height.
func outgrowsCard(party evidence.Party) bool {
	const mostFacts, mostBesideImage = 4, 1
	return len(party.Facts) > mostFacts || party.Image != nil && len(party.Facts) > mostBesideImage
}

// cards draws a card for each party, up to three abreast.
func (c *composer) cards() error {
	count := len(c.doc.Parties)
	abreast := min(count, 3)
	if count == 4 {
		abreast = 2
	}
	width := math.Floor(4*(c.Width+cardSpace)/float64(abreast))/4 - cardSpace
	before := 3.0
	for parties := range slices.Chunk(c.doc.Parties, abreast) {
		mark, r := c.Text.Mark(), c.NewRow()
		r.Before, r.Top, r.Bottom, r.Whole = before, cardPadding-2, cardPadding-1, c.NearEnd()
		for i := range parties {
			if err := cmp.Or(c.card(r, &parties[i], float64(i)*(width+cardSpace)+cardPadding, width-2*cardPadding), c.File.CheckSize()); err != nil {
				return err
			}
		}
		r.Decorate = func(f flow.Fragment) {
			for i := range parties {
				c.Canvas.Frame(c.Left(float64(i)*(width+cardSpace), width), f.Top, width, f.Bottom-f.Top, 0.75, hairline)
			}
		}
		c.Place(r)
		c.Text.Release(mark)
		before = cardSpace
	}
	return nil
}

// card draws a party's name over its facts.
func (c *composer) card(r *flow.Row, party *evidence.Party, x, width float64) error {
	card := c.name(r.Cell(x, width, flow.Start), party)
	if len(party.Facts) > 0 {
		list := c.tags.Add(card, tag.List)
		r.Gap(2)
		for i := range party.Facts {
			fact := c.entry(&party.Facts[i], &cellStyle)
			label, value := c.shapeEntry(fact)
			c.shapedField(r.Gap(3), list, label, value, fact.style)
		}
	}
	return c.signature(r, party, width, card)
}

// name adds a party's name and role to the current cell, and returns the element that holds all of the party.
func (c *composer) name(r *flow.Row, party *evidence.Party) tag.Element {
	division := c.tags.Add(tag.Root, tag.Division)
	r.Text(party.Name, &nameStyle, c.tags.Add(division, tag.Subheading))
	if party.Role != "" {
		r.Text(party.Role, &c.theme.role, c.tags.Add(division, tag.Paragraph))
	}
	return division
}

func (c *composer) signature(r *flow.Row, party *evidence.Party, width float64, parent tag.Element) error {
	if party.Image == nil {
		return nil
	}
	return c.image(r.Gap(partSpace), party.Image, party.Name, width, signatureHeight, parent)
}

// partyRows draws who each party is, with their signature, and beside that their facts, one to a line.
func (c *composer) partyRows() error {
	var labelWidth float64
	for i := range c.doc.Parties {
		for _, fact := range c.doc.Parties[i].Facts {
			mark := c.Text.Mark()
			labelWidth = max(labelWidth, min(math.Ceil(c.Shape(fact.Label, &termStyle).Width), math.Floor(c.Width/4)))
			c.Text.Release(mark)
		}
	}
	for i := range c.doc.Parties {
		if err := cmp.Or(c.partyRow(&c.doc.Parties[i], labelWidth), c.File.CheckSize()); err != nil {
			return err
		}
	}
	return nil
}

func (c *composer) partyRow(party *evidence.Party, labelWidth float64) error {
	const padding, factsAtOnce = 7, 64 // which is more than a page holds, so that they pass the signature
	mark, r := c.Text.Mark(), c.NewRow()
	defer c.Text.Release(mark)
	r.Top, r.Bottom, r.Whole, r.Decorate = padding, padding, c.NearEnd(), c.ruleAbove

	width := c.Width
	if len(party.Facts) > 0 {
		width = math.Floor(c.Width * 0.27)
	}
	division := c.name(r.Cell(0, width, flow.Start), party)
	if err := c.signature(r, party, width, division); err != nil {
		return err
	}
	var list tag.Element
	for i := range party.Facts {
		if i == 0 {
			list = c.tags.Add(division, tag.List)
		} else if i%factsAtOnce == 0 {
			r.Bottom = 0
			c.Place(r)
			c.Text.Release(mark)
			r = c.NewRow()
			r.Bottom = padding
		}
		x := width + gutter
		c.pair(r.Tier(), list, c.shapePair(c.entry(&party.Facts[i], &cellStyle)), x, labelWidth, c.Width-x, 2)
	}
	c.Place(r)
	return nil
}
