package pdf

import (
	"slices"

	"vidimus/evidence"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// timeline draws the events in the order they were sent, as beads on a rail.
func (c *composer) timeline() {
	events := c.doc.Events
	if len(events) == 0 {
		return
	}
	const railRoom = 16
	c.Keep(c.heading(c.labels.Timeline))
	columns := []flow.Column{{Head: c.labels.Time, NoWrap: true, NoSpaceAfter: true}, {Head: c.labels.Event, Inset: railRoom}, {Head: c.labels.Actor}}
	if !slices.ContainsFunc(events, func(event evidence.Event) bool { return event.Actor != "" }) {
		columns = columns[:2]
	}
	table := c.table(len(events), columns...)
	table.Padding = 4
	table.Cell = func(row, column int) (main, note flow.Span) {
		switch event := &events[row]; column {
		case 0:
			return flow.Span{Text: c.time(event.At), Style: &quietStyle}, note
		case 1:
			return flow.Span{Text: event.Action, Style: &strongStyle}, flow.Span{Text: event.Detail, Style: &noteStyle}
		default:
			return flow.Span{Text: event.Actor, Style: &cellStyle}, note
		}
	}

	// The rail lies under the beads and its length is known only at the page's end, so all is drawn then.
	var top, bottom float64
	beads := make([]float64, 0, 32)
	table.Decorate = func(row int, f flow.Fragment) {
		bead := f.Top + table.Padding + c.Drawn(&strongStyle).Leading/2 + 0.5
		if f.First {
			beads = append(beads, bead)
		}
		if row == 0 && f.First {
			top = bead
		} else if top == 0 {
			top = f.Top
		}
		if row < len(events)-1 {
			bottom = f.Bottom
		} else if f.First {
			bottom = bead
		}
	}
	table.EndOfPage = func() {
		x := c.Left(columns[1].X+2, 0)
		if bottom > top {
			c.Canvas.Line(x, top, x, bottom, 1, hairline)
		}
		for _, bead := range beads {
			c.Canvas.Dot(x, bead, 5, c.theme.accent)
		}
		top, bottom, beads = 0, 0, beads[:0]
	}
	c.Table(table, tag.Root)
}
