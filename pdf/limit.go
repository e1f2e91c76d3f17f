package pdf

import "vidimus/pdf/archive"

// MaxBytes is the size of the largest PDF, with its seal.
const MaxBytes = archive.MaxBytes

// TooLargeError says that a document does not fit in one PDF. Its message never quotes the document.
type TooLargeError = archive.TooLargeError
