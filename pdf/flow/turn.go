package flow

// Turned reports whether rows are being laid out for a page in landscape.
func (f *Flow) Turned() bool { return f.Width+2*Margin > f.PageHeight }

// setTurned sets the page for the rows that are made from now on. Place begins it, so none is ever left empty.
func (f *Flow) setTurned(turned bool) {
	if turned != f.Turned() {
		f.Width, f.PageHeight = f.PageHeight-2*Margin, f.Width+2*Margin
	}
}

// TurnFirstPage puts the first page in landscape. Nothing may have been drawn on it.
func (f *Flow) TurnFirstPage() {
	f.setTurned(true)
	f.Canvas.Start(f.Width+2*Margin, f.PageHeight)
	f.Canvas.AddPage(true)
	f.page.Turned = true
}

// TurnBack is called between blocks. It goes back to upright pages, unless that would waste much of this one.
func (f *Flow) TurnBack() {
	if f.NearEnd() {
		f.TurnUpright()
	}
}

// TurnUpright goes back to upright pages.
func (f *Flow) TurnUpright() { f.setTurned(false) }

// NearEnd reports whether so little of the page is left that it may stay empty.
func (f *Flow) NearEnd() bool { return f.free() < f.Room()/3 }

// free returns the height that is left on the page.
func (f *Flow) free() float64 {
	if f.page.Turned != f.Turned() {
		return f.Room()
	}
	return f.bottom() - f.y
}

// keptHeight returns what the rows that wait for the next one take.
func (f *Flow) keptHeight() (height float64) {
	for _, kept := range f.kept {
		height += kept.Before + kept.height()
	}
	return height
}

// RoomLeft returns the height that the next row may take under the rows kept for it: on this page, and on a new one.
func (f *Flow) RoomLeft() (here, next float64) {
	lead := f.keptHeight()
	return f.free() - lead, f.Room() - lead
}

// makeRoom begins a page if this one lacks that height, or lies the other way.
func (f *Flow) makeRoom(height float64) {
	if f.page.Turned != f.Turned() || !f.atTop && height > f.free()+epsilon {
		f.newPage()
	}
}
