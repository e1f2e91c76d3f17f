package pdf

import (
	"strings"
	"unicode"

	"vidimus/evidence"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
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

// dataTable draws a section's table.
func (c *composer) dataTable(data *evidence.Table) {
	columns := make([]flow.Column, len(data.Columns))
	for i, head := range data.Columns {
		columns[i].Head = head
		if holdsNumbers(data.Rows, i) {
			columns[i].Unbroken = true
			if !c.Mirrored { // digits line up on their right in any script
				columns[i].Align = flow.End
			}
		}
	}
	table := c.table(len(data.Rows), columns...)
	table.Padding = 4
	table.Cell = func(row, column int) (main, note flow.Span) { return c.value(data.Rows[row][column], &cellStyle), note }
	c.Table(table, tag.Root)
}

// holdsNumbers reports whether a column has numbers and otherwise only blanks. Amounts sent as text count.
func holdsNumbers(rows [][]evidence.Value, column int) bool {
	found := false
	for _, row := range rows {
		switch value := row[column]; {
		case value.Kind == evidence.Number, value.Kind == evidence.Text && isAmount(value.Text):
			found = true
		case value.Text != "":
			return false
		}
	}
	return found
}

// isAmount reports whether text is like 1,250.00 or -3 % or € 12,50.
func isAmount(text string) bool {
	number := strings.TrimFunc(text, func(r rune) bool {
		return r == '-' || r == '+' || r == '−' || r == '%' || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r)
	})
	return number != "" && len(number) < 24 && strings.Trim(number, "0123456789.,' \u00a0\u202f") == "" && strings.Count(number, ".") < 2
}
