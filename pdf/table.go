package pdf

import (
	"vidimus/evidence"
	"vidimus/pdf/canvas"
	"vidimus/pdf/flow"
)

// table returns a ruled table that lacks only its cells.
func (c *composer) table(rows int, columns ...flow.Column) *flow.Table {
	return &flow.Table{
		Columns: columns, Rows: rows, Padding: 5, HeadStyle: &labelStyle, RowHead: c.labels.Row, NumberStyle: &quietStyle,
		DecorateHead: func(f flow.Fragment) { c.rule(f.Bottom, muted) },
		Decorate: func(_ int, f flow.Fragment) {
			if f.Last {
				c.rule(f.Bottom, hairline)
			}
		},
		Caption: func(first, last int) flow.Span {
			text := fill(fill(fill(c.labels.Columns, "{first}", first), "{last}", last), "{total}", len(columns))
			return flow.Span{Text: text, Style: &c.theme.role}
		},
	}
}

func (c *composer) rule(y float64, color canvas.Color) {
	c.Canvas.Line(flow.Margin, y, flow.Margin+c.Width, y, ruleWidth, color)
}

// dataTable returns a section's table.
func (c *composer) dataTable(data *evidence.Table) *flow.Table {
	columns, decimals := make([]flow.Column, len(data.Columns)), make([]int, len(data.Columns))
	for i, head := range data.Columns {
		columns[i].Head = head
		columns[i].NoWrap, decimals[i] = holdsNumbers(data.Rows, i)
		if columns[i].NoWrap && !c.Mirrored { // digits line up on their right in any script
			columns[i].Align = flow.End
		}
	}
	digit, point := c.Shape("0", &cellStyle).Width, c.Shape(".", &cellStyle).Width
	table := c.table(len(data.Rows), columns...)
	table.Padding = 4
	table.Cell = func(row, column int) (main, note flow.Span) {
		value := data.Rows[row][column]
		main = c.value(value, &cellStyle)
		if own, ok := decimalsOf(value); ok && own < decimals[column] {
			if main.Pad = digit * float64(decimals[column]-own); own == 0 {
				main.Pad += point
			}
		}
		return main, note
	}
	return table
}
