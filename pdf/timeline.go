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
	columns := []flow.Column{{Head: c.labels.Time, Unbroken: true}, {Head: c.labels.Event, Inset: railRoom}, {Head: c.labels.Actor}}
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
	table.Decorate = func(row int, f flow.Fragment) {
		x, bead := columns[1].X+2, f.Top+table.Padding+7
		top, bottom := f.Top, f.Bottom
		if row == 0 && f.First {
			top = bead
		}
		if row == len(events)-1 {
			bottom = top
			if f.First {
				bottom = bead
			}
		}
		if bottom > top {
			c.Fill(x-0.5, top, 1, bottom-top, hairline)
		}
		if f.First {
			c.Canvas.Dot(c.Left(x, 0), bead, 5, c.theme.accent)
		}
	}
	c.Table(table, tag.Root)
}
