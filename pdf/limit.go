package pdf

import (
	"vidimus/evidence"
	"vidimus/pdf/archive"
)

// MaxBytes is the size of the largest PDF, with its seal.
const MaxBytes = archive.MaxBytes

// TooLargeError says that a document does not fit in one PDF. Its message never quotes the document.
type TooLargeError = archive.TooLargeError

// expectedSize guesses a little high at the bytes and the elements of structure in a document's file, but for its
// images. A wrong guess costs only memory.
func expectedSize(doc *evidence.Document) (bytes, elements int) {
	const bytesPerElement, perEvent, perCheck, perFact = 22, 4, 4, 3
	elements = perEvent*len(doc.Events) + perCheck*len(doc.Checks) + perFact*len(doc.Facts)
	for i := range doc.Sections {
		elements += 2 + perFact*len(doc.Sections[i].Facts)
		if table := doc.Sections[i].Table; table != nil {
			elements += len(table.Rows) * (len(table.Columns) + 1)
		}
	}
	elements += elements / 8 // pages, and the rows of a table in parts
	for i := range doc.Files {
		bytes += len(doc.Files[i].Content)
	}
	// Text is in the file twice: on the page, and in evidence.json.
	return bytes + 2*len(doc.JSON) + bytesPerElement*elements, elements
}
