package pdf

import (
	"slices"

	"vidimus/evidence"
	"vidimus/pdf/canvas"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// checks draws each check with its result, as a word and as a mark whose shape tells it apart without colour.
func (c *composer) checks() {
	checks := c.doc.Checks
	if len(checks) == 0 {
		return
	}
	const markRoom = 17
	c.Keep(c.heading(c.labels.Checks))
	columns := []flow.Column{{Head: c.labels.Result, Inset: markRoom, NoWrap: true, NoSpaceAfter: true}, {Head: c.labels.Check}, {Head: c.labels.Detail}}
	if !slices.ContainsFunc(checks, func(check evidence.Check) bool { return check.Detail != "" }) {
		columns = columns[:2]
	}
	table := c.table(len(checks), columns...)
	table.Cell = func(row, column int) (main, note flow.Span) {
		check := &checks[row]
		return [...]flow.Span{c.result(check.Result), {Text: check.Name, Style: &cellStyle}, {Text: check.Detail, Style: &quietStyle}}[column], note
	}
	rule := table.Decorate
	table.Decorate = func(row int, f flow.Fragment) {
		rule(row, f)
		if f.First {
			c.mark(checks[row].Result, c.Left(5.5, 0), f.Top+table.Padding+c.Drawn(&cellStyle).Leading/2+0.25)
		}
	}
	c.Table(table, tag.Root)
}

func (c *composer) result(result evidence.Result) flow.Span {
	switch result {
	case evidence.Passed:
		return flow.Span{Text: c.labels.Passed, Style: &passedStyle}
	case evidence.Failed:
		return flow.Span{Text: c.labels.Failed, Style: &failedStyle}
	case evidence.NotApplicable:
		return flow.Span{Text: c.labels.NotApplicable, Style: &unknownStyle}
	}
	return flow.Span{Text: c.labels.Unknown, Style: &unknownStyle}
}

// mark draws, around x and y, a tick in a disc, a cross in a square, a dash in a ring, or a slash.
func (c *composer) mark(result evidence.Result, x, y float64) {
	const size, pen = 11, 1.3
	switch result {
	case evidence.Passed:
		c.Canvas.Dot(x, y, size, green)
		c.Canvas.Line(x-2.5, y+0.2, x-0.7, y+2, pen, canvas.White)
		c.Canvas.Line(x-0.7, y+2, x+2.5, y-1.8, pen, canvas.White)
	case evidence.Failed:
		c.Canvas.Fill(x-5, y-5, 10, 10, c.theme.alarm)
		c.Canvas.Line(x-2.1, y-2.1, x+2.1, y+2.1, pen, canvas.White)
		c.Canvas.Line(x-2.1, y+2.1, x+2.1, y-2.1, pen, canvas.White)
	case evidence.NotApplicable:
		c.Canvas.Line(x-3, y+4, x+3, y-4, pen, muted)
	default:
		c.Canvas.Dot(x, y, size, muted)
		c.Canvas.Dot(x, y, size-2, canvas.White)
		c.Canvas.Line(x-2.2, y, x+2.2, y, pen, muted)
	}
}
