package evidence

import "bytes"

// The limits of a request. Past one it is refused at once, with an error that names the limit.
const (
	MaxRequestBytes   = 32 << 20
	MaxBatchDocuments = 100
	// MaxRows counts a document's facts, parties, files, checks, events and table rows together.
	// A document may have as many sections.
	MaxRows = 200_000
	// MaxDepth is how deep objects and arrays may nest, the document itself being the first level.
	MaxDepth = 64
	// MaxErrors is how many errors are reported; reading stops there.
	MaxErrors = 100
)

// These bound the memory and time that a request can claim with entries of a few bytes each,
// or with images and PDFs that compress to almost nothing.
const (
	MaxColumns           = 1_000
	MaxRequestRows       = 1_000_000   // rows and sections
	MaxRequestCells      = 4_000_000   // each is a PDF object, and PDF/A allows 8,388,607
	MaxRequestLines      = 1_000_000   // line breaks in text that is drawn
	MaxRequestPixels     = 500_000_000 // an image that a document repeats counts once
	MaxRequestShownFiles = 1_000
	MaxRequestShownPages = 50_000
	MaxRequestShownWork  = 1 << 30   // bytes that reading them inflates, parses or allocates
	maxMembers           = 4_000_000 // of one object; within MaxRequestBytes, so many cannot all have their own name
)

const (
	tooLarge          = "the body is larger than the limit of 32 MiB a request"
	partsTooLarge     = "takes the request past its limit of 32 MiB, toward which a part counts each time that it is used"
	tooDeep           = "objects and arrays nest deeper than the limit of 64 levels"
	tooManyNames      = "an object passes the limit of 4,000,000 members, and must repeat some"
	tooManyShownFiles = "the request passes the limit of 1,000 PDFs that are shown; split it, or only embed some"
	tooManyShownPages = "takes the request past its limit of 50,000 pages that are shown; split it, or only embed some PDFs"
	tooMuchShownWork  = "takes the request past its limit of 1 GiB for the PDFs that are shown, once unpacked; split it, or only embed some"
	tooManyPixels     = "the images together pass the limit of 500 megapixels a request; send fewer or smaller ones"
)

// A counter counts the nth entry of a list, from 1, and returns the error if that passes a limit.
type counter func(p *parser, n int) (exceeded string)

func countDocument(_ *parser, n int) string {
	if n > MaxBatchDocuments {
		return "the batch passes the limit of 100 documents; split it"
	}
	return ""
}

func countRow(p *parser, _ int) string {
	if p.rows++; p.rows > MaxRows {
		return "the document passes the limit of 200,000 rows, counting facts, parties, files, checks, events " +
			"and table rows; split it, or embed the rows as a file"
	}
	return tallyRequestRow(p)
}

func countSection(p *parser, n int) string {
	if n > MaxRows {
		return "the document passes the limit of 200,000 sections; split it"
	}
	return tallyRequestRow(p)
}

func tallyRequestRow(p *parser) string {
	if p.requestRows++; p.requestRows > MaxRequestRows {
		return "the batch passes the limit of 1,000,000 rows and sections a request; split it"
	}
	return ""
}

func countCell(p *parser, n int) string {
	if n > MaxColumns {
		return "the table passes the limit of 1,000 columns; split it, or embed it as a file"
	}
	if p.requestCells++; p.requestCells > MaxRequestCells {
		return "the tables pass the limit of 4,000,000 cells a request; embed the largest as a file"
	}
	return ""
}

// tallyLines counts the line breaks in the current text: an empty line takes two bytes to send, and as much of a page
// as a full one.
func (p *parser) tallyLines() {
	if len(p.body) <= MaxRequestLines || p.kind != '"' {
		return
	}
	for _, lineBreak := range [...]string{"\n", "\r", "\v", "\f", "\u0085", "\u2028", "\u2029"} {
		p.requestLines += bytes.Count(p.text, []byte(lineBreak))
	}
	if p.requestLines -= bytes.Count(p.text, []byte("\r\n")); p.requestLines > MaxRequestLines {
		p.stop("the texts pass the limit of 1,000,000 line breaks a request; embed the longest as a file")
	}
}
