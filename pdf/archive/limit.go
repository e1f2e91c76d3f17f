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
	Bytes, Pages   int    // that the file had reached
	TooManyObjects bool   // it passed PDF/A's limit on objects before MaxBytes
	Largest        string // what took the most room: "tables", "text", "images", "embedded files", "fonts" or "submitted pages"
}

func (e *TooLargeError) Error() string {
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

// CheckSize returns a *TooLargeError if the file is Full.
func (f *File) CheckSize() error {
	if !f.Full() {
		return nil
	}
	taken := f.taken
	taken[Text] = f.objects.Size()
	for _, size := range taken[Text+1:] {
		taken[Text] -= size
	}
	largest := partNames[slices.Index(taken[:], slices.Max(taken[:]))]
	return &TooLargeError{Bytes: f.objects.Size(), Pages: f.frontPages + len(f.pages), TooManyObjects: f.tooManyObjects(), Largest: largest}
}
