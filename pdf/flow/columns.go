package flow

import (
	"math"
	"strings"
)

const (
	// A table's first cells, up to either of these, are all measured, and kept shaped for drawing.
	sampledCells  = 2048
	sampledGlyphs = 64 << 10
	// A word or a value that should not wrap longer than these is broken rather than allowed to squeeze the other columns.
	longestWord   = 110
	longestNoWrap = 180
	// narrowestProse keeps sentences from being set one word to a line. It also holds any character, or its code.
	narrowestProse, narrowestFaxProse = 72, 96
	// narrowestColumn holds any character of ASCII.
	narrowestColumn = 14
)

// density is how closely a table is set.
type density struct{ scale, gutter float64 }

var normal = density{scale: 1, gutter: 14}

// compact returns the closest setting that can be read.
func (f *Flow) compact() density {
	if f.Fax() {
		return density{scale: 1, gutter: 8}
	}
	return density{scale: 0.85, gutter: 8}
}

// measure finds the least width that each column can be read in, and the most that it can use.
func (f *Flow) measure(t *Table) {
	for i := range t.Columns {
		c := &t.Columns[i]
		c.index, c.head, c.prose = i, f.Shape(c.Head, t.HeadStyle), narrowestProse
		if f.Fax() {
			c.prose = narrowestFaxProse
		}
		c.minWidth = max(narrowestColumn, min(c.head.MinWidth, longestWord), min(c.head.Width/3, c.prose))
		c.maxWidth = max(c.minWidth, c.head.Width)
	}
	f.cells = f.cells[:0]
	sampled, start := 0, f.Text.Mark()
	for ; sampled < min(t.Rows, sampledCells/len(t.Columns)) && f.Text.Mark()-start < sampledGlyphs; sampled++ {
		for i := range t.Columns {
			cell := f.shapeCell(t, sampled, i)
			f.cells = append(f.cells, cell)
			t.Columns[i].widenFor(cell)
		}
	}
	for i := 0; i < len(t.Columns) && sampled < t.Rows; i++ {
		f.measureRest(t, &t.Columns[i], sampled)
	}
}

// measureRest spares most cells after the sample from being shaped twice: where a slight misjudgement only wraps a
// line, it measures none but those that are longer than all before them, or may hold a character too wide for the column.
func (f *Flow) measureRest(t *Table, c *Column, sampled int) {
	longest := 0
	for row := sampled; row < t.Rows; row++ {
		if !c.NoWrap {
			main, note := t.Cell(row, c.index)
			length := max(len(main.Text), len(note.Text))
			if length <= longest && (c.minWidth >= c.prose || isPrintableASCII(main.Text) && isPrintableASCII(note.Text)) {
				continue
			}
			longest = max(longest, length)
		}
		mark := f.Text.Mark()
		c.widenFor(f.shapeCell(t, row, c.index))
		f.Text.Release(mark)
	}
}

func isPrintableASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

func (c *Column) widenFor(cell shapedCell) {
	main, note := &cell[0].text, &cell[1].text
	width := max(main.Width+cell[0].pad, note.Width)
	c.maxWidth = max(c.maxWidth, width)
	if c.NoWrap {
		c.minWidth = max(c.minWidth, min(width, longestNoWrap))
	} else {
		c.minWidth = max(c.minWidth, min(max(main.MinWidth, note.MinWidth), longestWord), min(width, c.prose))
	}
}

// within returns the column's width if those that wrap get level.
func (c *Column) within(level float64, s density) float64 {
	return c.Inset + math.Ceil(s.scale*max(c.minWidth, min(c.maxWidth, level)))
}

func totalWidth(columns []Column, level float64, s density) float64 {
	total := -s.gutter
	for i := range columns {
		total += columns[i].within(level, s) + s.gutter
	}
	return total
}

// fit shares out width, or reports that the columns cannot be read in it.
// Short columns get all that they can use, and the long ones share the rest equally.
func fit(columns []Column, width float64, s density) bool {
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
	spread(columns, width-totalWidth(columns, low, s), low, s)
	return true
}

// spread places the columns, and shares the spare width among the spaces after them.
func spread(columns []Column, spare, level float64, s density) {
	takesShare := func(i int) bool {
		if i == len(columns)-1 {
			return columns[i].Align == Start // a last column of numbers ends at the margin
		}
		return !columns[i].NoSpaceAfter
	}
	var shares, x float64
	for i := range columns {
		if takesShare(i) {
			shares++
		}
	}
	for i := range columns {
		c := &columns[i]
		c.X, c.Width = x, c.within(level, s)
		x += c.Width + s.gutter
		if takesShare(i) {
			share := math.Floor(spare / shares)
			x, spare, shares = x+share, spare-share, shares-1
			if c.Align == Start {
				c.Width += share
			}
		}
	}
}

// nextPart appends to part as many of the columns as read well in width, and fits them.
func nextPart(part, columns []Column, width float64, compact density) []Column {
	const comfortable = 140
	part = append(part, columns[0])
	for _, c := range columns[1:] {
		if totalWidth(part, comfortable, compact)+compact.gutter+c.within(comfortable, compact) > width {
			break
		}
		part = append(part, c)
	}
	fit(part, width, compact)
	return part
}
