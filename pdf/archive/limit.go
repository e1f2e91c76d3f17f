package archive

import "fmt"

const (
	// MaxBytes is the size of the largest file, with its seal.
	MaxBytes = 256 << 20
	// maxObjects is the limit of ISO 19005-3, 6.1.13.
	maxObjects = 8_388_607
)

// TooLargeError says that a document does not fit in one PDF. Its message never quotes the document.
type TooLargeError struct {
	Bytes, Pages   int    // that the file had reached
	TooManyObjects bool   // it passed PDF/A's limit on objects before MaxBytes
	Largest        string // what took the most room: "tables", "text", "images", "embedded files" or "fonts"
}

func (e *TooLargeError) Error() string {
	limit := fmt.Sprintf("%d MiB", MaxBytes>>20)
	if e.TooManyObjects {
		limit = fmt.Sprintf("the %d objects that PDF/A allows (a table's cell takes one)", maxObjects)
	}
	return fmt.Sprintf("the PDF would pass %s: it had reached %d MiB and %d pages, and its %s took the most room",
		limit, e.Bytes>>20, e.Pages, e.Largest)
}
