package flow

import (
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// Slot is the place of a line whose text is known only later, such as the number of a page to come.
type Slot struct {
	page    int
	opening []byte // of its marked content
	frame   typeset.Frame
	style   *Style
}

// Reserve returns a slot on the current page, where a row has left room. It is for the row's Decorate.
func (f *Flow) Reserve(x, width, top float64, style *Style, owner tag.Element) Slot {
	return Slot{f.File.Pages() - 1, f.File.Tags.AppendBegin(nil, owner), f.frame(x, width, Start, top, f.Drawn(style).Leading), style}
}

// FillSlot draws a slot's text, once all rows are placed.
func (f *Flow) FillSlot(slot Slot, text string) {
	f.setInText(false)
	content := &f.File.Page(slot.page).Content
	*content = appendColor(append(*content, slot.opening...), f.Drawn(slot.style).Color)
	*content = tag.AppendEnd(f.Text.Draw(*content, f.Text.Break(nil, f.Shape(text, slot.style), slot.frame.Width), slot.frame))
}

// NewPage goes on at the top of another page, which is in landscape if turned.
func (f *Flow) NewPage(turned bool) {
	f.setTurned(turned)
	f.newPage()
}

// Rest returns where the free part of the current page begins, and its height.
func (f *Flow) Rest() (top, height float64) { return f.y, f.bottom() - f.y }

// Paint adds operators of any kind to the current page, as content of owner. They must restore the graphics state.
func (f *Flow) Paint(owner tag.Element, operators []byte) {
	f.setInText(false)
	f.page.Content = tag.AppendEnd(append(f.File.Tags.AppendBegin(f.page.Content, owner), operators...))
}

// AppendText appends a text object for use outside the flow, with its top left corner at x and top, in the current colour.
func (f *Flow) AppendText(dst []byte, lines []typeset.Line, x, top, width, leading float64) []byte {
	return f.Text.Draw(dst, lines, typeset.Frame{X: x, Baseline: top - 0.8*leading, Width: width, Leading: leading, Align: typeset.Natural})
}

// Detached returns the operators that draw one line from the origin up, for use outside the flow, and their size.
func (f *Flow) Detached(text typeset.Text, style *Style) (operators []byte, width, height float64) {
	width, height = text.Width+1, f.Drawn(style).Leading
	return f.AppendText(appendColor(nil, f.Drawn(style).Color), f.Text.Break(nil, text, width), 0, height, width, height), width, height
}
