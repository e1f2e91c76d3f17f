package flow

import (
	"math"

	"vidimus/internal/pdffile"
	"vidimus/pdf/canvas"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// epsilon forgives the rounding in a sum of heights.
const epsilon = 0.01

// draw draws a row from the current height on, over as many pages as it takes.
func (f *Flow) draw(r *Row) {
	if !f.atTop && f.y+r.Before+r.openingHeight() > f.bottom()+epsilon {
		f.newPage()
	}
	if !f.atTop {
		f.y += r.Before
	}
	if r.Bookmark != "" {
		f.File.Bookmark(r.Bookmark, f.PageHeight-f.y+8)
	}
	for i := range r.cells {
		r.cells[i].part, r.cells[i].line = r.cells[i].start, 0
	}
	for first := true; ; first = false {
		lowest, last := r.drawCells(f.y+r.Top, f.bottom()-r.Bottom)
		fragment := Fragment{Top: f.y, Bottom: lowest + r.Bottom, First: first, Last: last}
		if r.Decorate != nil {
			r.Decorate(fragment)
		}
		f.y, f.atTop = fragment.Bottom, false
		if last || f.File.Full() {
			return
		}
		f.newPage()
	}
}

// drawCell draws what fits between y and limit, and returns the height at which that ends.
func (f *Flow) drawCell(r *Row, c *cell, y, limit float64) float64 {
	open, owner := false, tag.Artifact // parts in a row with one owner share their marked content
	for ; c.part < c.end; c.part, c.line = c.part+1, 0 {
		p := &r.parts[c.part]
		top := y
		if c.line == 0 {
			top += p.gap
		}
		count := min(p.count-c.line, int((limit-top+epsilon)/p.leading))
		if count <= 0 {
			break
		}
		if count > 2 && c.line+count == p.count-1 {
			count-- // the last line does not go on alone
		}
		if !open || owner != p.owner && !r.artifact {
			if open {
				f.page.Content = tag.AppendEnd(f.page.Content)
			}
			if open = true; !r.artifact {
				owner = p.owner
			}
			f.setInText(p.figure == nil)
			f.page.Content = f.File.Tags.AppendBegin(f.page.Content, owner)
			f.marker = marker{tags: &f.File.Tags, owner: owner}
		}
		if p.figure != nil {
			f.drawFigure(c, p, top)
		} else {
			f.drawLines(c, p, r.lines[p.first+c.line:][:count], top)
		}
		y = top + float64(count)*p.leading
		if c.line += count; c.line < p.count {
			break
		}
	}
	if open {
		f.page.Content = tag.AppendEnd(f.page.Content)
	}
	return y
}

// setInText opens or closes the text object. Only a figure interrupts it, which keeps the page's content short.
func (f *Flow) setInText(inText bool) {
	switch {
	case inText && !f.inText:
		f.page.Content, f.pen = append(f.page.Content, "BT\n"...), typeset.Pen{}
	case !inText && f.inText:
		f.page.Content = append(f.page.Content, "ET\n"...)
	}
	f.inText = inText
}

func (f *Flow) drawLines(c *cell, p *part, lines []typeset.Line, top float64) {
	if p.color != f.color {
		f.color, f.page.Content = p.color, appendColor(f.page.Content, p.color)
	}
	frame := f.frame(c.x, c.width, c.align, top, p.leading)
	frame.Marker = &f.marker
	if p.prose && c.align == Start {
		frame.Align = typeset.Natural // a paragraph in the other direction reads from its own side
	}
	f.page.Content = f.Text.DrawWith(f.page.Content, &f.pen, lines, frame)
	if p.url != "" {
		var width float64
		for _, line := range lines {
			width = max(width, line.Width)
		}
		f.File.Link(p.owner, p.url, f.box(c, top, width, float64(len(lines))*p.leading))
	}
}

func (f *Flow) drawFigure(c *cell, p *part, top float64) {
	figure := p.figure
	box := f.box(c, top, figure.Width, figure.Height)
	f.File.Tags.Describe(p.owner, figure.Alt, box)
	content := pdffile.AppendNumbers(append(f.page.Content, "q "...), figure.Width, 0, 0, figure.Height, box.Left, box.Bottom)
	f.page.Content = append(figure.AppendDrawing(append(content, "cm "...)), "Q "...)
	if figure.Decorate != nil {
		figure.Decorate(box.Left, top)
	}
}

// Footer draws one line into the bottom margin of a page that is otherwise finished.
func (f *Flow) Footer(page int, text typeset.Text, style *Style, align Align) {
	f.FooterLine(page, 0, text, style, align)
}

// FooterLine is Footer for a line that stands so many lines above the last.
func (f *Flow) FooterLine(page, above int, text typeset.Text, style *Style, align Align) {
	drop := 29 - float64(above)*f.Drawn(style).Leading
	f.setTurned(f.File.Page(page).Turned)
	f.setInText(false)
	var storage [1]typeset.Line
	content := &f.File.Page(page).Content
	*content = appendColor(f.File.Tags.AppendBegin(*content, tag.Artifact), f.Drawn(style).Color)
	*content = f.Text.Draw(*content, f.Text.Break(storage[:0], text, f.Width), f.frame(0, f.Width, align, f.bottom()+drop, f.Drawn(style).Leading))
	*content = tag.AppendEnd(*content)
}

// baseline returns how far below the top of a line its letters stand.
func baseline(leading float64) float64 { return math.Round(leading * 0.75) }

func (f *Flow) frame(x, width float64, align Align, top, leading float64) typeset.Frame {
	frame := typeset.Frame{X: f.Left(x, width), Baseline: f.PageHeight - top - baseline(leading), Width: width, Leading: leading, Align: typeset.Left}
	if (align == End) != f.Mirrored {
		frame.Align = typeset.Right
	}
	return frame
}

// box returns the place of something of that size in a cell.
func (f *Flow) box(c *cell, top, width, height float64) tag.Box {
	x := c.x
	if c.align == End {
		x += c.width - width
	}
	left := f.Left(x, width)
	return tag.Box{Left: left, Bottom: f.PageHeight - top - height, Right: left + width, Top: f.PageHeight - top}
}

func appendColor(content []byte, c canvas.Color) []byte {
	if c.R == c.G && c.G == c.B {
		return append(pdffile.AppendNumbers(content, math.Round(float64(c.R)/2.55)/100), "g "...)
	}
	return append(pdffile.AppendNumbers(content, float64(c.R)/255, float64(c.G)/255, float64(c.B)/255), "rg "...)
}
