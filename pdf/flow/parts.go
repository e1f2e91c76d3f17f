package flow

import (
	"slices"
	"strconv"

	"vidimus/pdf/tag"
)

const spaceAbovePart = 12

// drawParts draws a table that is too wide for any page, a few columns at a time. It takes some rows, and draws all
// their parts before it goes on. A few parts share a page. Of many, each is at most a page from the one before.
func (f *Flow) drawParts(t *Table, parent tag.Element) {
	parts := f.split(t)
	heads := make([]float64, len(parts))
	for i, columns := range parts {
		mark := f.Text.Mark()
		heads[i] = spaceAbovePart + f.discard(f.captionRow(t, columns, tag.Artifact)) + f.discard(f.headRow(t, columns, f.dense(), tag.Artifact))
		f.Text.Release(mark)
	}
	shared := sum(heads) <= f.Room()/3
	repeated := slices.Max(heads) <= f.Room()/2 // a taller head would crowd out the rows, so it is drawn once
	heights := make([]float64, len(parts))
	for first := 0; ; {
		mark := f.Text.Mark()
		f.cells, f.firstShaped = f.cells[:0], first
		end := t.Rows
		if copy(heights, heads); repeated {
			end = f.takeRows(t, parts, first, heights, shared)
		}
		if shared {
			f.keepWhole(sum(heights))
		}
		for i, columns := range parts {
			if f.File.Full() {
				return
			}
			f.keepWhole(heights[i])
			f.Keep(f.captionRow(t, columns, f.File.Tags.Add(parent, tag.Paragraph)))
			f.drawTable(t, columns, first, end, f.dense(), parent)
		}
		f.Text.Release(mark)
		if first = end; first == t.Rows {
			return
		}
	}
}

// split shares out the columns among parts, each of which begins with the row numbers.
func (f *Flow) split(t *Table) (parts [][]Column) {
	numbers := Column{index: rowNumbers, Align: End, NoSpaceAfter: true, head: f.Shape(t.RowHead, t.HeadStyle)}
	numbers.minWidth = max(numbers.head.Width, f.Shape(strconv.Itoa(t.Rows), t.NumberStyle).Width)
	numbers.maxWidth = numbers.minWidth
	for rest := t.Columns; len(rest) > 0; {
		part := nextPart([]Column{numbers}, rest, f.Width, f.dense())
		parts, rest = append(parts, part), rest[len(part)-1:]
	}
	return parts
}

// takeRows shapes as many rows from first on as fit, and at least one. It adds to the height of each part, and returns
// where the rows end. The first part must fit the rest of this page, and so must the others if it is shared.
func (f *Flow) takeRows(t *Table, parts [][]Column, first int, heights []float64, shared bool) (end int) {
	room := f.free()
	if f.NearEnd() {
		room = f.Room()
	}
	room -= f.keptHeight()
	grown := make([]float64, len(parts))
	for end = first; end < t.Rows; end++ {
		for column := range t.Columns {
			f.cells = append(f.cells, f.shapeCell(t, end, column))
		}
		for i, columns := range parts {
			grown[i] = heights[i] + f.discard(f.bodyRow(t, columns, end, f.dense(), tag.Artifact))
		}
		if end > first && (grown[0] > room || slices.Max(grown) > f.Room() || shared && sum(grown) > room) {
			break
		}
		copy(heights, grown)
	}
	return end
}

// keepWhole begins a page if that keeps the next rows, of that height, from being parted.
func (f *Flow) keepWhole(height float64) {
	if height += f.keptHeight(); height <= f.Room() {
		f.makeRoom(height)
	}
}

func sum(heights []float64) (total float64) {
	for _, height := range heights {
		total += height
	}
	return total
}

func (f *Flow) captionRow(t *Table, columns []Column, owner tag.Element) *Row {
	caption, r := t.Caption(columns[1].index+1, columns[len(columns)-1].index+1), f.NewRow()
	r.Before = spaceAbovePart
	return r.Cell(0, f.Width, Start).Text(caption.Text, caption.Style, owner)
}

// discard returns the height of a row that was made only to be measured.
func (f *Flow) discard(r *Row) float64 {
	f.freeRows = append(f.freeRows, r)
	return r.height()
}
