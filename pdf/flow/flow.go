// Package flow lays rows of cells down a run of pages.
//
// Lengths are points. Heights are measured down from the top of the page. Positions across are measured from the
// margin where reading starts, so one description gives both the left-to-right layout and its mirror image.
package flow

import (
	"cmp"

	"vidimus/pdf/archive"
	"vidimus/pdf/canvas"
	"vidimus/pdf/typeset"
)

// The margins. The bottom one holds the footer.
const (
	Margin       = 54
	FirstMargin  = 28 // above the letterhead
	BottomMargin = 66
)

// heldPages is how many pages are held as plain text. Footers come last, when the number of pages is known, and on a
// page that was written before then the footer is a second stream, of some 200 bytes more.
const heldPages = 64

// Flow is a document being laid out. It may be used again after Finish.
type Flow struct {
	Text   *typeset.Session
	File   archive.File
	Canvas canvas.Canvas

	Width      float64 // between the margins
	PageHeight float64
	Mirrored   bool

	page      *archive.Page
	color     canvas.Color // that the page's text is being drawn in
	pen       typeset.Pen
	marker    marker
	inText    bool // the page has a text object open
	y         float64
	atTop     bool   // nothing is on the page but perhaps a repeated head
	kept      []*Row // waiting for the row that they must stay with
	head      *Row   // repeated on each new page
	endOfPage func()
	freeRows  []*Row
	cells     []shapedCell
	err       error

	firstShaped int // the table's row that cells begins with
}

// Start begins the first page, in a File that has been started.
func (f *Flow) Start(width, height float64) {
	f.Width, f.PageHeight = width-2*Margin, height
	f.Canvas.Start(width, height)
	f.newPage()
	f.y = FirstMargin
}

// Finish returns dst with the file.
func (f *Flow) Finish(about archive.Description) ([]byte, error) {
	f.setInText(false)
	f.writePages()
	if f.err != nil {
		return nil, f.err
	}
	return f.File.Finish(about, f.Text)
}

// writePages compresses the pages that were drawn since it last did.
func (f *Flow) writePages() {
	artwork, err := f.Canvas.Finish()
	f.err = cmp.Or(f.err, err)
	f.File.WriteContent(artwork)
}

// Room returns the height between the margins.
func (f *Flow) Room() float64 { return f.PageHeight - Margin - BottomMargin }

// Left returns how far from the page's left edge a stretch begins.
func (f *Flow) Left(x, width float64) float64 {
	if f.Mirrored {
		return Margin + f.Width - x - width
	}
	return Margin + x
}

// Fill paints a rectangle under the text.
func (f *Flow) Fill(x, y, width, height float64, color canvas.Color) {
	f.Canvas.Fill(f.Left(x, width), y, width, height, color)
}

// Keep holds a row back until the next one is placed, so that no page break parts them.
func (f *Flow) Keep(r *Row) { f.kept = append(f.kept, r) }

// Place draws a row, after those that were kept for it. None of them may be used again, nor any element of the
// structure but the latest and its ancestors.
func (f *Flow) Place(r *Row) {
	lead, need := f.keptHeight()+r.Before, r.height()
	if (need > f.Room()/5 || !f.NearEnd()) && !(r.Whole && lead+need <= f.Room()) {
		need = r.openingHeight()
	}
	f.makeRoom(lead + need)
	for _, kept := range f.kept {
		f.draw(kept)
		if kept.repeated {
			f.head = kept
		} else {
			f.freeRows = append(f.freeRows, kept)
		}
	}
	f.kept = f.kept[:0]
	f.draw(r)
	f.freeRows = append(f.freeRows, r)
	f.File.Tags.Flush()
}

func (f *Flow) bottom() float64 { return f.PageHeight - BottomMargin }

func (f *Flow) newPage() {
	if f.endOfPage != nil {
		f.endOfPage()
	}
	f.setInText(false)
	if pages := f.File.Pages(); pages > 0 && pages%heldPages == 0 {
		f.writePages()
	}
	f.Canvas.AddPage(f.Turned())
	f.page, f.color, f.y, f.atTop = f.File.AddPage(), canvas.Black, Margin, true
	f.page.Turned = f.Turned()
	if f.head != nil {
		f.head.artifact = true
		f.draw(f.head)
		f.atTop = true
	}
}

func (f *Flow) endTable() {
	if f.endOfPage != nil {
		f.endOfPage()
	}
	if f.head != nil {
		f.freeRows = append(f.freeRows, f.head)
	}
	f.head, f.endOfPage = nil, nil
}
