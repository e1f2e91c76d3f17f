package flow

import (
	"cmp"
	"math"
	"slices"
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
type density struct {
	scale, leading, padding float64 // as shares of the usual
	gutter                  float64
}

var normal = density{scale: 1, leading: 1, padding: 1, gutter: 14}

// compact returns the setting of a table that is short of width. A fax's text may get no smaller.
func (f *Flow) compact() density {
	if f.Fax() {
		return density{scale: 1, leading: 1, padding: 1, gutter: 8}
	}
	return density{scale: 0.85, leading: 1, padding: 1, gutter: 8}
}

// dense is compact for a turned page, which is short of height too. Its lines are 1.3 times their size apart.
func (f *Flow) dense() density {
	dense := f.compact()
	dense.leading, dense.padding = 0.9*dense.scale, 0.5
	return dense
}

// measure finds the least width that each column can be read in, and the most that it can use.
func (f *Flow) measure(t *Table) {
	sampled := f.measureSample(t)
	for i := 0; i < len(t.Columns) && sampled < t.Rows; i++ {
		f.measureRest(t, &t.Columns[i], sampled)
	}
}

// measureSample measures the head and the first rows, and returns how many those are.
func (f *Flow) measureSample(t *Table) int {
	for i := range t.Columns {
		c := &t.Columns[i]
		c.index, c.head, c.prose = i, f.Shape(c.Head, t.HeadStyle), narrowestProse
		if f.Fax() {
			c.prose = narrowestFaxProse
		}
		c.minWidth = max(narrowestColumn, min(c.head.MinWidth, longestWord), min(c.head.Width/3, c.prose))
		c.maxWidth = max(c.minWidth, c.head.Width)
	}
	f.cells, f.firstShaped = f.cells[:0], 0
	sampled, start := 0, f.Text.Mark()
	for ; sampled < min(t.Rows, sampledCells/len(t.Columns)) && f.Text.Mark()-start < sampledGlyphs; sampled++ {
		for i := range t.Columns {
			cell := f.shapeCell(t, sampled, i)
			f.cells = append(f.cells, cell)
			t.Columns[i].widenFor(cell)
		}
	}
	return sampled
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
	if main.MinWidth <= longestWord {
		c.word = max(c.word, main.MinWidth)
	}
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

// fitLow is fit for many columns, where the one that wraps most decides a row's height. Each column gets the width
// that it needs to stay within the fewest lines that all can. Then as many as possible are spared from wrapping.
func fitLow(columns []Column, width float64, s density) bool {
	const mostLines = 6
	if totalWidth(columns, 0, s) > width {
		return false
	}
	trial := slices.Clone(columns)
	for lines := 2.0; lines <= mostLines; lines += 0.125 { // a near miss still spares most rows a line
		for i := range columns {
			c := &columns[i] // each line but the last may fall a word short
			trial[i].minWidth = max(c.minWidth, min(c.maxWidth, (c.maxWidth+(lines-1)*max(c.word, narrowestColumn))/lines))
		}
		if totalWidth(trial, 0, s) <= width {
			copy(columns, trial)
			break
		}
	}
	copy(trial, columns)
	slices.SortStableFunc(trial, func(a, b Column) int { return cmp.Compare(a.maxWidth-a.minWidth, b.maxWidth-b.minWidth) })
	spare := width - totalWidth(columns, 0, s)
	for _, nearest := range trial {
		c := &columns[nearest.index]
		if lack := c.within(c.maxWidth, s) - c.within(0, s); lack <= spare {
			c.minWidth, spare = c.maxWidth, spare-lack
		}
	}
	return fit(columns, width, s)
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
