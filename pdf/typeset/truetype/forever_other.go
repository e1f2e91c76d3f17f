//go:build !unix

package truetype

// KeepForever leaves the outlines in Go's heap.
func (*Outlines) KeepForever() {}
