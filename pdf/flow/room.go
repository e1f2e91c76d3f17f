package flow

// RoomLeft returns the height that the next row may take under the rows kept for it: on this page, and on a new one.
func (f *Flow) RoomLeft() (here, next float64) {
	var lead float64
	for _, kept := range f.kept {
		lead += kept.Before + kept.height()
	}
	return f.bottom() - f.y - lead, f.Room() - lead
}
