package archive

import (
	"fmt"
	"slices"
)

const (
	// MaxBytes is the size of the largest file, with its seal.
	MaxBytes = 256 << 20
	// maxObjects is the limit of ISO 19005-3, 6.1.13.
	maxObjects = 8_388_607

	// ReservedBytes are kept free for the end of the file, and for a seal with its timestamps and revocation lists.
	ReservedBytes   = 8 << 20
	reservedObjects = 1 << 12
)

// TooLargeError says that a document does not fit in one PDF. Its message never quotes the document.
type TooLargeError struct {
	Bytes, Pages       int    // that the file had reached
	MaxBytes, MaxPages int    // the document's own limit, if that is what it passed
	TooManyObjects     bool   // it passed PDF/A's limit on objects before MaxBytes
	Largest            string // what took the most room: "tables", "text", "images", "embedded files", "fonts" or "submitted pages"
}

func (e *TooLargeError) Error() string {
	if e.MaxBytes > 0 || e.MaxPages > 0 {
		limit, pages := fmt.Sprintf("output.max_bytes of %d", e.MaxBytes), fmt.Sprintf("%d pages", e.Pages)
		if e.MaxPages > 0 {
			limit = fmt.Sprintf("output.max_pages of %d", e.MaxPages)
		}
		if e.Pages == 1 {
			pages = "1 page"
		}
		return fmt.Sprintf("the PDF would pass its %s: it came to %d bytes on %s, and its %s took the most room", limit, e.Bytes, pages, e.Largest)
	}
	limit := fmt.Sprintf("%d MiB", MaxBytes>>20)
	if e.TooManyObjects {
		limit = fmt.Sprintf("the %d objects that PDF/A allows (a table's cell takes one)", maxObjects)
	}
	return fmt.Sprintf("the PDF would pass %s: it had reached %d MiB on page %d, and its %s took the most room",
		limit, e.Bytes>>20, e.Pages, e.Largest)
}

// Part is a kind of thing that takes room in a file.
type Part uint8

// The parts. Text is all that is none of the others.
const (
	Text Part = iota
	Tables
	Images
	EmbeddedFiles
	Fonts
	SubmittedPages
	partCount
)

var partNames = [partCount]string{"text", "tables", "images", "embedded files", "fonts", "submitted pages"}

// Measure counts what is written until done is called as that part.
func (f *File) Measure(part Part) (done func()) {
	start := f.objects.Size()
	return func() { f.taken[part] += f.objects.Size() - start }
}

// Full reports whether the file has passed a limit, so that to draw more is of no use.
func (f *File) Full() bool { return f.objects.Size() > MaxBytes-ReservedBytes || f.tooManyObjects() }

func (f *File) tooManyObjects() bool { return f.objects.Next() > maxObjects-reservedObjects }

// Largest names the part that took the most of the file, which has that size.
func (f *File) Largest(size int) string {
	taken := f.taken
	taken[Text] = size
	for _, size := range taken[Text+1:] {
		taken[Text] -= size
	}
	return partNames[slices.Index(taken[:], slices.Max(taken[:]))]
}

// CheckSize returns a *TooLargeError if the file is Full.
func (f *File) CheckSize() error {
	if !f.Full() {
		return nil
	}
	largest := f.Largest(f.objects.Size())
	return &TooLargeError{Bytes: f.objects.Size(), Pages: f.frontPages + len(f.pages), TooManyObjects: f.tooManyObjects(), Largest: largest}
}
