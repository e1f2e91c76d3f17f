package flow

import (
	"strconv"

	"vidimus/pdf/archive"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// Table is rows under a head that is repeated on each page. Its columns are as wide as their content asks.
//
// One too wide for the page is set smaller, and if that is not enough it is drawn in parts, a few columns at a time,
// with the number of each row.
type Table struct {
	Columns []Column
	Rows    int
	Cell    func(row, column int) (main, note Span) // the note stands under the main text

	Padding      float64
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
	compact := f.compact()
	if fit(t.Columns, f.Width, normal) {
		f.drawTable(t, t.Columns, normal, parent)
		return
	}
	if fit(t.Columns, f.Width, compact) {
		f.drawTable(t, t.Columns, compact, parent)
		return
	}
	numbers := Column{index: rowNumbers, Align: End, NoSpaceAfter: true, head: f.Shape(t.RowHead, t.HeadStyle)}
	numbers.minWidth = max(numbers.head.Width, f.Shape(strconv.Itoa(t.Rows), t.NumberStyle).Width)
	numbers.maxWidth = numbers.minWidth
	var part []Column
	for first := 0; first < len(t.Columns) && !f.File.Full(); first += len(part) - 1 {
		part = nextPart(append(part[:0], numbers), t.Columns[first:], f.Width, compact)
		caption, r := t.Caption(first+1, first+len(part)-1), f.NewRow()
		if first > 0 {
			r.Before = 16
		}
		f.Keep(r.Cell(0, f.Width, Start).Gap(2).Text(caption.Text, caption.Style, f.File.Tags.Add(parent, tag.Paragraph)))
		f.drawTable(t, part, compact, parent)
	}
}

func (f *Flow) drawTable(t *Table, columns []Column, density density, parent tag.Element) {
	tags := &f.File.Tags
	table := tags.Add(parent, tag.Table)

	head, owner := f.NewRow(), tags.Add(table, tag.Row)
	head.Top, head.Bottom, head.Decorate = 4, 4, t.DecorateHead
	for i := range columns {
		c := &columns[i]
		head.Cell(c.X+c.Inset, c.Width-c.Inset, c.Align)
		head.Shaped(c.head.Sized(f.Drawn(t.HeadStyle).Size*density.scale), t.HeadStyle, tags.Add(owner, tag.ColumnHead))
	}
	if t.Rows == 0 {
		f.Place(head)
		return
	}
	head.repeated = head.height() <= f.Room()/4 // a taller one would crowd out the rows
	f.Keep(head)
	f.endOfPage = t.EndOfPage

	var row int
	decorate := func(fragment Fragment) { t.Decorate(row, fragment) }
	mark := f.Text.Mark()
	for row = range t.Rows {
		r, owner := f.NewRow(), tags.Add(table, tag.Row)
		r.Top, r.Bottom, r.Decorate = t.Padding, t.Padding, decorate
		for i := range columns {
			f.addCell(r, &columns[i], f.shapeCell(t, row, columns[i].index), density.scale, tags.Add(owner, tag.Cell))
		}
		// Neither the first row nor the last is left alone on a page.
		if kept := row; (row == 0 && t.Rows > 1 || row == t.Rows-2) && r.height() <= f.Room()/8 {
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

func (f *Flow) addCell(r *Row, c *Column, cell shapedCell, scale float64, owner tag.Element) {
	x, width := c.X+c.Inset, c.Width-c.Inset
	if pad := cell[0].pad * scale; pad > 0 && cell[0].text.Width*scale+pad <= width {
		if width -= pad; f.Mirrored {
			x += pad
		}
	}
	r.Cell(x, width, c.Align)
	for i := range cell {
		if span := &cell[i]; span.style != nil {
			r.Shaped(span.text.Sized(f.Drawn(span.style).Size*scale), span.style, owner)
		}
	}
}

// shapeCell shapes a cell, unless measuring has.
func (f *Flow) shapeCell(t *Table, row, column int) (cell shapedCell) {
	var spans [2]Span
	if index := row*len(t.Columns) + column; column == rowNumbers {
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
