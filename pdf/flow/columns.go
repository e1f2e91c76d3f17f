package flow

import (
	"math"

	"vidimus/pdf/typeset"
)

const (
	// sampledCells is how many of a table's first cells are all measured, and kept shaped for drawing.
	sampledCells = 2048
	// A word or an unbroken value longer than these is broken rather than allowed to squeeze the other columns.
	longestWord     = 110
	longestUnbroken = 180
	// narrowestProse keeps sentences from being set one word to a line.
	narrowestProse = 72
	// narrowestColumn holds the widest of characters.
	narrowestColumn = 14
)

// setting is how densely a table is set.
type setting struct{ scale, gutter float64 }

var (
	roomy = setting{scale: 1, gutter: 14}
	tight = setting{scale: 0.85, gutter: 8}
)

// measure finds the least width that each column can be read in, and the most that it can use.
// Beyond the sample it measures only each column's longest cell, so that no other is shaped twice.
func (f *Flow) measure(t *Table) {
	for i := range t.Columns {
		c := &t.Columns[i]
		c.index, c.head = i, f.Shape(c.Head, t.HeadStyle)
		c.least = max(narrowestColumn, min(c.head.MinWidth, longestWord), min(c.head.Width/3, narrowestProse))
		c.most = max(c.least, c.head.Width)
	}
	f.cells = f.cells[:0]
	sampled := min(t.Rows, sampledCells/len(t.Columns))
	for row := range sampled {
		for i := range t.Columns {
			cell := f.shapeCell(t, row, i)
			f.cells = append(f.cells, cell)
			t.Columns[i].admit(cell[0].text, cell[1].text)
		}
	}
	if sampled == t.Rows {
		return
	}
	for i := range t.Columns {
		longest, length := sampled, 0
		for row := sampled; row < t.Rows; row++ {
			if main, note := t.Cell(row, i); max(len(main.Text), len(note.Text)) > length {
				longest, length = row, max(len(main.Text), len(note.Text))
			}
		}
		cell := f.shapeCell(t, longest, i)
		t.Columns[i].admit(cell[0].text, cell[1].text)
	}
}

func (c *Column) admit(main, note typeset.Text) {
	width := max(main.Width, note.Width)
	c.most = max(c.most, width)
	if c.Unbroken {
		c.least = max(c.least, min(width, longestUnbroken))
	} else {
		c.least = max(c.least, min(max(main.MinWidth, note.MinWidth), longestWord), min(width, narrowestProse))
	}
}

// within returns the column's width if those that wrap get level.
func (c *Column) within(level float64, s setting) float64 {
	return c.Inset + math.Ceil(s.scale*max(c.least, min(c.most, level)))
}

func totalWidth(columns []Column, level float64, s setting) float64 {
	total := -s.gutter
	for i := range columns {
		total += columns[i].within(level, s) + s.gutter
	}
	return total
}

// fit shares out width, or reports that the columns cannot be read in it.
// Short columns get all that they can use, and the long ones share the rest equally.
func fit(columns []Column, width float64, s setting) bool {
	if totalWidth(columns, 0, s) > width {
		return false
	}
	low, high := 0.0, width/s.scale
	for high-low > 0.5 {
		if level := (low + high) / 2; totalWidth(columns, level, s) <= width {
			low = level
		} else {
			high = level
		}
	}
	spare := width - totalWidth(columns, low, s)
	var x float64
	for i := range columns {
		c := &columns[i]
		share := math.Floor(spare / float64(len(columns)-i))
		if c.index == rowNumbers {
			share = 0
		}
		c.X, c.Width = x, c.within(low, s)+share
		x, spare = x+c.Width+s.gutter, spare-share
	}
	return true
}

// nextPart appends to part as many of the columns as read well in width, and fits them.
func nextPart(part, columns []Column, width float64) []Column {
	const comfortable = 140
	part = append(part, columns[0])
	for _, c := range columns[1:] {
		if totalWidth(part, comfortable, tight)+tight.gutter+c.within(comfortable, tight) > width {
			break
		}
		part = append(part, c)
	}
	fit(part, width, tight)
	return part
}
