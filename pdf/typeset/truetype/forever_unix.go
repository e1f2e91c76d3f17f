//go:build unix

package truetype

import "syscall"

// KeepForever moves the outlines out of Go's heap, which is let grow to a multiple of what it holds: there, the 30 MB
// of East Asian glyphs would cost twice that or more. They are never freed, and must not be in use yet.
func (o *Outlines) KeepForever() {
	outside, err := syscall.Mmap(-1, 0, len(o.glyf), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		copy(outside, o.glyf)
		o.glyf = outside
	}
}
