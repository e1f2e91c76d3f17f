package wire

// PathPreview is the route that draws a document without sealing it.
const PathPreview = "/api/v1/preview"

// Headers of a preview, whose body is the PDF.
const (
	HeaderPages    = "Evidence-Pages"
	HeaderWarnings = "Evidence-Warnings" // a JSON array of strings
)
