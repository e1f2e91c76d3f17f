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
	cardPadding = 10
	cardSpace   = 10
)

// parties draws a card for each party, up to three abreast.
func (c *composer) parties() error {
	count := len(c.doc.Parties)
	if count == 0 {
		return nil
	}
	c.Keep(c.heading(c.labels.Parties))
	abreast := min(count, 3)
	if count == 4 {
		abreast = 2
	}
	width := math.Floor(4*(c.Width+cardSpace)/float64(abreast))/4 - cardSpace
	before := 3.0
	for parties := range slices.Chunk(c.doc.Parties, abreast) {
		mark, r := c.Text.Mark(), c.NewRow()
		r.Before, r.Top, r.Bottom, r.Whole = before, cardPadding-2, cardPadding-1, true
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

// card draws a party's name over its facts. In a card as wide as the page they stand beside it, in two columns.
func (c *composer) card(r *flow.Row, party *evidence.Party, x, width float64) error {
	beside := len(c.doc.Parties) == 1 && len(party.Facts) > 0
	if beside {
		width = math.Floor((width - 2*gutter) / 3)
	}
	card := c.tags.Add(tag.Root, tag.Division)
	r.Cell(x, width, flow.Start).Text(party.Name, &nameStyle, c.tags.Add(card, tag.Subheading))
	if party.Role != "" {
		r.Text(party.Role, &c.theme.role, c.tags.Add(card, tag.Paragraph))
	}
	if len(party.Facts) > 0 && !beside {
		c.stackFacts(r.Gap(2), party.Facts, c.tags.Add(card, tag.List))
	}
	if party.Image != nil {
		const signatureHeight = 64
		if err := c.image(r.Gap(partSpace), party.Image, party.Name, width, signatureHeight, card); err != nil {
			return err
		}
	}
	if beside {
		list := c.tags.Add(card, tag.List)
		for facts := range slices.Chunk(party.Facts, (len(party.Facts)+1)/2) {
			x += width + gutter
			c.stackFacts(r.Cell(x, width, flow.Start), facts, list)
		}
	}
	return nil
}

func (c *composer) stackFacts(r *flow.Row, facts []evidence.Fact, list tag.Element) {
	for _, fact := range facts {
		e := c.entry(&fact, &cellStyle)
		c.field(r.Gap(3), list, e.label, e.value, e.style)
	}
}
