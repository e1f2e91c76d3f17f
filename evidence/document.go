// Package evidence reads the document that a caller sends: the facts of something that happened.
//
// A [Document] says exactly what was sent. Whatever could be read in two ways is refused, with its place and cause.
package evidence

import (
	"hash"
	"time"

	"golang.org/x/text/language"
)

// Document is a valid document. Its blocks are drawn in the order of its fields, and an absent text is empty.
// It is never changed once parsed and checked, so it may be shared between goroutines.
type Document struct {
	Title     string
	Summary   string
	Reference string       // a number is kept as written
	Language  language.Tag // English unless given
	Zone      *time.Location
	Paper     Paper
	Output    Output
	Brand     string // the name of one of the client's
	Record    Record

	Facts    []Fact
	Parties  []Party
	Files    []File
	Checks   []Check
	Events   []Event
	Sections []Section
	HasData  bool // JSON holds a member "data", which is not drawn

	Source      []byte // the JSON as sent, from { to }, packed with its parts if it has any: [Read] gives this document again
	JSON        []byte // evidence.json: the values as written, without "record", and with "sha256" in the place of each "content" and "part"
	Fingerprint Digest
	Cost        time.Duration // an estimate of the time that drawing it takes
}

// Batch is a list of documents that are issued together or not at all.
type Batch struct {
	Documents   []*Document
	Fingerprint Digest
	checks      []pendingCheck
}

// Paper is the size of the pages.
type Paper string

// The sizes of paper.
const (
	A4     Paper = "A4"
	Letter Paper = "Letter"
)

// Output is how the file is to be made.
type Output struct {
	Order []Block // the blocks to draw first, each at most once
	Style Style

	Stamp bool // the evidence id is printed in the margin of each page that is shown before

	ImageDPI, MaxBytes, MaxPages int // 0 for no limit
}

// Fact is a labelled value.
type Fact struct {
	Label string
	Value Value
	Time  *Time // if set, it stands in the place of Value
}

// Value is the value of a fact or of a table's cell. The zero Value is null.
type Value struct {
	Kind Kind
	Text string // the text; a number as written; "true" or "false"; empty for null
}

// Kind is the JSON type of a Value.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Text
	Number
	Boolean
)

// Party is someone who took part.
type Party struct {
	Name  string
	Role  string
	Facts []Fact
	Image *Image
}

// Image is a picture that package picture can prepare for drawing.
type Image struct {
	Content []byte
	Alt     string // may be empty
	SHA256  Digest // of Content
}

// File is a file that the document names, embeds or shows.
type File struct {
	Name      string // as sent, so neither unique nor safe as a path
	MediaType string // a valid type/subtype, perhaps with parameters, or empty
	SHA256    Digest
	Size      int64 // -1 when a named file's size was not given
	Embedded  bool
	Show      Show   // empty unless the file is a PDF whose pages are shown
	Content   []byte // of a file that is embedded or shown
	// Hashed, if set, is a SHA-256 that has taken in the Content of a file that is shown before. The seal of a PDF
	// that begins with those bytes can go on from a clone, and so spare most of its time.
	Hashed hash.Cloner
}

// Show is where the pages of a submitted PDF stand in the sealed file.
type Show string

// The places of a submitted PDF's pages.
const (
	ShowBefore Show = "before" // they open the file, as a contract does
	ShowAfter  Show = "after"  // they follow the evidence pages, as exhibits
)

// Check is a test that was made, and how it came out.
type Check struct {
	Name   string
	Result Result
	Detail string
}

// Result is how a check came out.
type Result string

// The results of a check.
const (
	Passed        Result = "passed"
	Failed        Result = "failed"
	Unknown       Result = "unknown"
	NotApplicable Result = "not_applicable"
)

// Event is one entry of the timeline.
type Event struct {
	At     Time
	Actor  string
	Action string
	Detail string
}

// Section is a free block. Any of its parts may be absent.
type Section struct {
	Heading string
	Text    string
	Facts   []Fact
	Table   *Table
	Image   *Image
}

// Table has at least one column, and as many cells in each row as it has columns. It may have no rows.
type Table struct {
	Columns []string
	Rows    [][]Value
}
