package pdf

import (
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
			r.Cell(float64(i)*(width+cardSpace)+cardPadding, width-2*cardPadding, flow.Start)
			if err := c.card(r, &parties[i], width-2*cardPadding); err != nil {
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

func (c *composer) card(r *flow.Row, party *evidence.Party, width float64) error {
	card := c.tags.Add(tag.Root, tag.Division)
	r.Text(party.Name, &nameStyle, c.tags.Add(card, tag.Subheading))
	if party.Role != "" {
		r.Text(party.Role, &c.theme.role, c.tags.Add(card, tag.Paragraph))
	}
	if len(party.Facts) > 0 {
		list := c.tags.Add(card, tag.List)
		r.Gap(2)
		for _, fact := range party.Facts {
			value := c.value(fact.Value, &cellStyle)
			c.field(r.Gap(3), list, fact.Label, value.Text, value.Style)
		}
	}
	if party.Image == nil {
		return nil
	}
	const signatureHeight = 64
	return c.image(r.Gap(partSpace), party.Image, party.Name, width, signatureHeight, card)
}
