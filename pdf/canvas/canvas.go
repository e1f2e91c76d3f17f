// Package canvas draws the artwork of the pages with fpdf: the bands, rules, cards and marks that lie under the text.
//
// Text stays out of it, since fpdf can neither shape nor tag it.
package canvas

import (
	"bytes"
	"fmt"

	"codeberg.org/go-pdf/fpdf"

	"vidimus/internal/pdffile"
)

// Canvas is a run of pages. Lengths are points from a page's top left corner.
type Canvas struct {
	Fax bool // every line but a white one is black, and thick enough for a fax to keep it

	pdf           *fpdf.Fpdf
	width, height float64
	fill, pen     Color
	penWidth      float64
	output        bytes.Buffer
	artwork       [][]byte
}

// Start sets the size of the pages.
func (c *Canvas) Start(width, height float64) { c.pdf, c.width, c.height = nil, width, height }

// AddPage begins the next page, in landscape if it is turned.
func (c *Canvas) AddPage(turned bool) {
	if turned != (c.width > c.height) {
		c.width, c.height = c.height, c.width
	}
	if c.pdf == nil {
		c.pdf = fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: c.width, Ht: c.height}})
		c.pdf.SetCompression(false)
		c.pdf.SetLineCapStyle("round")
		c.fill, c.pen, c.penWidth = Black, Black, c.pdf.GetLineWidth()
	}
	c.pdf.AddPageFormat("P", fpdf.SizeType{Wd: c.width, Ht: c.height})
}

// Fill paints a rectangle.
func (c *Canvas) Fill(x, y, width, height float64, color Color) {
	c.setFill(color)
	c.pdf.Rect(x, y, width, height, "F")
}

// Frame outlines a rectangle.
func (c *Canvas) Frame(x, y, width, height, thickness float64, color Color) {
	c.setPen(thickness, color)
	c.pdf.Rect(x, y, width, height, "D")
}

// Line draws a line with round ends.
func (c *Canvas) Line(x1, y1, x2, y2, thickness float64, color Color) {
	c.setPen(thickness, color)
	c.pdf.Line(x1, y1, x2, y2)
}

// Dot paints a disc, as a very short line. Every event has one, and fpdf's circle takes ten times the bytes and time.
func (c *Canvas) Dot(x, y, diameter float64, color Color) {
	c.setPen(diameter, color)
	path := append(pdffile.AppendNumbers(make([]byte, 0, 48), x, c.height-y), "m "...)
	c.pdf.RawWriteStr(string(append(pdffile.AppendNumbers(path, x+0.01, c.height-y), "l S"...)))
}

func (c *Canvas) setFill(color Color) {
	if color != c.fill {
		c.fill = color
		c.pdf.SetFillColor(int(color.R), int(color.G), int(color.B))
	}
}

func (c *Canvas) setPen(width float64, color Color) {
	if c.Fax && color != White {
		const scanLine = 0.75 // at 98 to the inch
		width, color = max(width, scanLine), Black
	}
	if color != c.pen {
		c.pen = color
		c.pdf.SetDrawColor(int(color.R), int(color.G), int(color.B))
	}
	if width != c.penWidth {
		c.penWidth = width
		c.pdf.SetLineWidth(width)
	}
}

// Finish returns the drawing operators of each page since the last Finish, which are good until the next.
func (c *Canvas) Finish() ([][]byte, error) {
	c.output.Reset()
	pages, err := c.pdf.PageCount(), c.pdf.Output(&c.output)
	c.pdf = nil
	if err != nil {
		return nil, fmt.Errorf("drawing the pages: %w", err)
	}
	// fpdf's file holds nothing but our numbers, and its only streams are the pages, in order.
	c.artwork = c.artwork[:0]
	for rest := c.output.Bytes(); len(c.artwork) < pages; {
		var page []byte
		_, rest, _ = bytes.Cut(rest, []byte("\nstream\n"))
		page, rest, _ = bytes.Cut(rest, []byte("endstream"))
		c.artwork = append(c.artwork, page)
	}
	return c.artwork, nil
}
