package flow

import (
	"math"
	"strconv"

	"vidimus/pdf/archive"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// Table is rows under a head that is repeated on each page. Its columns are as wide as their content asks.
//
// One too wide for the page is set smaller. If that is not enough the page is turned, and only then is the table drawn
// in parts, a few columns at a time, with the number of each row.
type Table struct {
	Columns []Column
	Rows    int
	Cell    func(row, column int) (main, note Span) // the note stands under the main text

	Padding      float64 // above and below a row; less on a turned page
	HeadStyle    *Style
	DecorateHead func(Fragment)
	Decorate     func(row int, fragment Fragment)
	EndOfPage    func() // optional; called when the table has no more to draw on a page

	// For a table in parts.
	RowHead     string
	NumberStyle *Style
	Caption     func(first, last int) Span
}

// Column is a column of a Table.
type Column struct {
	Head         string
	Align        Align
	Inset        float64 // room for a mark before the text
	NoSpaceAfter bool    // the next column follows closely, however much room there is
	NoWrap       bool    // its values read badly on two lines

	X, Width float64 // set while the table is drawn

	index              int // in the table, or rowNumbers
	minWidth, maxWidth float64
	prose              float64 // the least width of what wraps
	word               float64 // the longest that will not be cut
	head               typeset.Text
}

const rowNumbers = -1

// Span is a text in a style. An empty one is not drawn.
type Span struct {
	Text  string
	Style *Style
	Pad   float64 // room to leave on its right, which lines up decimal points
}

// shapedCell is a cell's main text and its note.
type shapedCell [2]shapedSpan

type shapedSpan struct {
	text  typeset.Text
	style *Style // nil when there is no text
	pad   float64
}

// Table draws a table as a child of parent.
func (f *Flow) Table(t *Table, parent tag.Element) {
	defer f.File.Measure(archive.Tables)()
	f.measure(t)
	upright := f.fitsUpright(t)
	f.setTurned(f.Turned() || !upright)
	switch {
	case (upright || totalWidth(t.Columns, f.Width, normal) <= f.Width) && fit(t.Columns, f.Width, normal):
		f.drawTable(t, t.Columns, 0, t.Rows, normal, parent)
	case upright && fit(t.Columns, f.Width, f.compact()):
		f.drawTable(t, t.Columns, 0, t.Rows, f.compact(), parent)
	case fitLow(t.Columns, f.Width, f.dense()):
		f.drawTable(t, t.Columns, 0, t.Rows, f.dense(), parent)
	default:
		f.drawParts(t, parent)
	}
}

// NeedsTurning reports whether a table's first rows are enough to make it too wide for an upright page.
func (f *Flow) NeedsTurning(t *Table) bool {
	defer f.Text.Release(f.Text.Mark())
	f.measureSample(t)
	return !f.fitsUpright(t)
}

func (f *Flow) fitsUpright(t *Table) bool {
	return totalWidth(t.Columns, 0, f.compact()) <= min(f.Width, f.PageHeight-2*Margin)
}

// drawTable draws some columns of the rows from first up to end.
func (f *Flow) drawTable(t *Table, columns []Column, first, end int, density density, parent tag.Element) {
	table := f.File.Tags.Add(parent, tag.Table)
	head := f.headRow(t, columns, density, table)
	if first == end {
		f.Place(head)
		return
	}
	head.repeated = head.height() <= f.Room()/4 // a taller one would crowd out the rows
	f.Keep(head)
	f.endOfPage = t.EndOfPage

	var row int
	decorate := func(fragment Fragment) { t.Decorate(row, fragment) }
	mark := f.Text.Mark()
	for row = first; row < end; row++ {
		r := f.bodyRow(t, columns, row, density, table)
		r.Decorate = decorate
		// Neither the first row nor the last is left alone on a page.
		if kept := row; (row == first && end-first > 1 || row == end-2) && r.height() <= f.Room()/12 {
			r.Decorate = func(fragment Fragment) { t.Decorate(kept, fragment) }
			f.Keep(r)
			continue
		}
		f.Place(r)
		f.Text.Release(mark)
		if f.File.Full() {
			break
		}
	}
	f.endTable()
}

func (f *Flow) headRow(t *Table, columns []Column, density density, table tag.Element) *Row {
	head, owner := f.NewRow(), f.child(table, tag.Row)
	head.Top, head.Bottom, head.Decorate = 4*density.padding, 4*density.padding, t.DecorateHead
	for i := range columns {
		c := &columns[i]
		head.Cell(c.X+c.Inset, c.Width-c.Inset, c.Align).scaled(c.head, t.HeadStyle, density, f.child(owner, tag.ColumnHead))
	}
	return head
}

func (f *Flow) bodyRow(t *Table, columns []Column, row int, density density, table tag.Element) *Row {
	r, owner := f.NewRow(), f.child(table, tag.Row)
	r.Top, r.Bottom = t.Padding*density.padding, t.Padding*density.padding
	for i := range columns {
		f.addCell(r, &columns[i], f.shapeCell(t, row, columns[i].index), density, f.child(owner, tag.Cell))
	}
	return r
}

// child adds to the structure, except for a row that is only measured, whose parent is an artifact.
func (f *Flow) child(parent tag.Element, role tag.Role) tag.Element {
	if parent == tag.Artifact {
		return parent
	}
	return f.File.Tags.Add(parent, role)
}

// scaled is Shaped at a table's density.
func (r *Row) scaled(text typeset.Text, style *Style, density density, owner tag.Element) {
	if density.scale == 1 {
		r.Shaped(text, style, owner)
		return
	}
	smaller := *style
	smaller.Leading = math.Round(style.Leading * density.leading)
	r.Shaped(text.Sized(style.Size*density.scale), &smaller, owner)
}

func (f *Flow) addCell(r *Row, c *Column, cell shapedCell, density density, owner tag.Element) {
	scale := density.scale
	x, width := c.X+c.Inset, c.Width-c.Inset
	if pad := cell[0].pad * scale; pad > 0 && cell[0].text.Width*scale+pad <= width {
		if width -= pad; f.Mirrored {
			x += pad
		}
	}
	r.Cell(x, width, c.Align)
	for i := range cell {
		if span := &cell[i]; span.style != nil {
			r.scaled(span.text, span.style, density, owner)
		}
	}
}

// shapeCell shapes a cell, unless measuring has.
func (f *Flow) shapeCell(t *Table, row, column int) (cell shapedCell) {
	var spans [2]Span
	if index := (row-f.firstShaped)*len(t.Columns) + column; column == rowNumbers {
		spans[0] = Span{Text: strconv.Itoa(row + 1), Style: t.NumberStyle}
	} else if index < len(f.cells) {
		return f.cells[index]
	} else {
		spans[0], spans[1] = t.Cell(row, column)
	}
	for i, span := range spans {
		if span.Text != "" {
			cell[i] = shapedSpan{f.Shape(span.Text, span.Style), span.Style, span.Pad}
		}
	}
	return cell
}
