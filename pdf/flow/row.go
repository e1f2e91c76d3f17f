package flow

import (
	"vidimus/pdf/canvas"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// Align is where things stand in a cell.
type Align uint8

// Start is the side where the document's reading starts.
const (
	Start Align = iota
	End
)

// Row is cells side by side, each a stack of texts and figures. A page break may fall between any two lines.
type Row struct {
	Before      float64 // the space above, which the top of a page swallows
	Top, Bottom float64 // padding, on every page that the row is on
	MinHeight   float64 // inside the padding
	Whole       bool    // move it to the next page rather than break it, however tall
	Bookmark    string
	Decorate    func(Fragment)

	flow     *Flow
	cells    []cell
	parts    []part
	lines    []typeset.Line
	gap      float64 // above the next part
	tier     int
	repeated bool
	artifact bool
}

// Fragment is as much of a row as is on the current page.
type Fragment struct {
	Top, Bottom float64
	First, Last bool
}

// Figure is a picture that is drawn by scaling the unit square.
type Figure struct {
	Width, Height float64
	Alt           string
	AppendDrawing func(content []byte) []byte
	Decorate      func(left, top float64) // optional; left is from the page's edge
}

type cell struct {
	x, width   float64
	align      Align
	tier       int // 0 for a cell that stands beside all tiers
	height     float64
	start, end int // in Row.parts
	part, line int // the next to draw; line counts within the part
}

// part is lines of one style, or a figure, which counts as one tall line.
type part struct {
	gap          float64
	first, count int // in Row.lines
	leading      float64
	color        canvas.Color
	owner        tag.Element
	figure       *Figure
	prose        bool // lines of words, rather than one line, a code or an address
	url          string
}

// NewRow returns an empty row, to be given to Keep or Place.
func (f *Flow) NewRow() *Row {
	if len(f.freeRows) == 0 {
		return &Row{flow: f}
	}
	r := f.freeRows[len(f.freeRows)-1]
	f.freeRows = f.freeRows[:len(f.freeRows)-1]
	*r = Row{flow: f, cells: r.cells[:0], parts: r.parts[:0], lines: r.lines[:0]}
	return r
}

// Cell begins the cell that what follows goes into.
func (r *Row) Cell(x, width float64, align Align) *Row {
	r.cells = append(r.cells, cell{x: x, width: width, align: align, tier: r.tier, start: len(r.parts), end: len(r.parts)})
	r.gap = 0
	return r
}

// Tier makes the cells that follow begin under those of the tier before. Cells before the first tier stand beside them all.
func (r *Row) Tier() *Row {
	r.tier++
	return r
}

// Gap leaves space above whatever comes next in the cell.
func (r *Row) Gap(height float64) *Row {
	r.gap += height
	return r
}

// Text adds a text that belongs to owner.
func (r *Row) Text(text string, style *Style, owner tag.Element) *Row {
	return r.Shaped(r.flow.Shape(text, style), style, owner)
}

// Shaped is Text for what has been shaped already.
func (r *Row) Shaped(text typeset.Text, style *Style, owner tag.Element) *Row {
	first := len(r.lines)
	r.lines = r.flow.Text.Break(r.lines, text, r.cells[len(r.cells)-1].width)
	count := len(r.lines) - first
	prose := count > 1 && style.Face != typeset.Mono
	drawn := r.flow.Drawn(style)
	return r.add(part{first: first, count: count, leading: drawn.Leading, color: drawn.Color, owner: owner, prose: prose})
}

// Link adds an address that leads to itself.
func (r *Row) Link(url string, style *Style, parent tag.Element) *Row {
	r.Text(url, style, r.flow.File.Tags.Add(parent, tag.Link))
	link := &r.parts[len(r.parts)-1]
	link.url, link.prose = url, false
	return r
}

// Figure adds a figure that fits the cell's width and a page's height.
func (r *Row) Figure(figure Figure, parent tag.Element) *Row {
	return r.add(part{count: 1, leading: figure.Height, owner: r.flow.File.Tags.Add(parent, tag.Figure), figure: &figure})
}

func (r *Row) add(p part) *Row {
	p.gap, r.gap = r.gap, 0
	r.parts = append(r.parts, p)
	c := &r.cells[len(r.cells)-1]
	c.end++
	c.height += p.gap + float64(p.count)*p.leading
	return r
}

func (r *Row) height() float64 {
	tallest := r.MinHeight
	var tier int
	var tierTop, tierBottom float64
	for i := range r.cells {
		c := &r.cells[i]
		if c.tier > tier {
			tier, tierTop = c.tier, tierBottom
		}
		if tallest = max(tallest, tierTop+c.height); tier > 0 {
			tierBottom = max(tierBottom, tierTop+c.height)
		}
	}
	return r.Top + tallest + r.Bottom
}

// drawCells draws what fits between top and limit. It returns the height at which that ends, and whether it was all.
func (r *Row) drawCells(top, limit float64) (lowest float64, last bool) {
	lowest, last = top+r.MinHeight, true
	tier, tierTop, tierBottom, tierDone := 0, top, top, true
	for i := range r.cells {
		c := &r.cells[i]
		if c.tier > tier {
			if !tierDone {
				break
			}
			tier, tierTop = c.tier, tierBottom
		}
		bottom := r.flow.drawCell(r, c, tierTop, limit)
		if lowest, last = max(lowest, bottom), last && c.part == c.end; tier > 0 {
			tierBottom, tierDone = max(tierBottom, bottom), tierDone && c.part == c.end
		}
	}
	return lowest, last
}

// openingHeight is the least of a tall row that is worth beginning at the foot of a page.
func (r *Row) openingHeight() float64 {
	const fewLines = 45
	tallest := float64(fewLines)
	for _, c := range r.cells {
		if c.start < c.end {
			tallest = max(tallest, r.parts[c.start].gap+r.parts[c.start].leading)
		}
	}
	return min(r.Top+tallest+r.Bottom, r.height())
}
