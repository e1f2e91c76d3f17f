package client

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"time"
)

// Source is a document to send: a [Document], or [JSON] that is already written.
type Source interface {
	// encode returns the JSON, and adds to the form the files that it names as parts.
	encode(files *form) ([]byte, error)
}

// JSON is a document that is sent as it is. [WithPart] sends the files that it names.
type JSON []byte

func (j JSON) encode(*form) ([]byte, error) {
	// In a batch, anything but one value would change the meaning of its neighbours. The rest is for the service
	// to judge, which names every error.
	value := bytes.TrimPrefix(j, []byte("\ufeff"))
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if jsontext.Value(value).IsValid(lenient) {
		return value, nil
	}
	return nil, json.Unmarshal(value, new(jsontext.Value), lenient)
}

// Document is the facts of something that happened. Only Title is required. Blocks are drawn in this order.
type Document struct {
	Title     string `json:"title"`
	Summary   string `json:"summary,omitzero"`
	Reference string `json:"reference,omitzero"` // your own id for the matter
	Language  string `json:"language,omitzero"`  // BCP 47; "en" by default
	TimeZone  string `json:"time_zone,omitzero"` // an IANA name; "UTC" by default
	Paper     string `json:"paper,omitzero"`     // "A4", the default, or "Letter"

	Facts    []Fact         `json:"facts,omitzero"`
	Parties  []Party        `json:"parties,omitzero"`
	Files    []File         `json:"files,omitzero"`
	Checks   []Check        `json:"checks,omitzero"`
	Events   []Event        `json:"events,omitzero"`
	Sections []Section      `json:"sections,omitzero"`
	Data     jsontext.Value `json:"data,omitzero"` // any JSON; embedded and signed, not drawn

	Output Output `json:"output,omitzero"`
	Brand  string `json:"brand,omitzero"` // the name of one of the client's brands
	Record Record `json:"record,omitzero"`
}

// Record is what the service is to do with the evidence. It is never in the PDF.
type Record struct {
	Tags       []string  `json:"tags,omitzero"`        // up to 50, such as "person:4711", to find the evidence by
	KeepUntil  time.Time `json:"keep_until,omitzero"`  // it cannot be erased before
	EraseAfter time.Time `json:"erase_after,omitzero"` // the service erases it then, unless it is kept or held
}

// Output is how the file is to be made.
type Output struct {
	Order []string `json:"order,omitzero"` // blocks to draw first: "facts", "parties", "files", "checks", "events", "sections"
	Style string   `json:"style,omitzero"` // "screen", the default, or "fax"
	Stamp bool     `json:"stamp,omitzero"` // print the evidence id in the margin of each page that is shown before

	ImageDPI int `json:"image_dpi,omitzero"` // images are reduced to at most this resolution as drawn
	MaxBytes int `json:"max_bytes,omitzero"` // of the sealed file; images are reduced to fit
	MaxPages int `json:"max_pages,omitzero"`
}

// encode refuses text that is not UTF-8, where package json's first version would silently replace it.
func (d Document) encode(files *form) ([]byte, error) {
	return json.Marshal(d, jsontext.PreserveRawStrings(true), json.WithMarshalers(files.marshalers()))
}

// Fact is a labelled value, or a labelled time, which is printed in the document's zone.
type Fact struct {
	Label string    `json:"label"`
	Value Value     `json:"value"`
	Time  time.Time `json:"time,omitzero"` // in the place of Value
}

// Party is someone who took part.
type Party struct {
	Name  string `json:"name"`
	Role  string `json:"role,omitzero"`
	Facts []Fact `json:"facts,omitzero"`
	Image *Image `json:"image,omitzero"` // a drawn signature, say
}

// Image is a PNG, JPEG, GIF, WebP, TIFF, BMP or SVG file. It is drawn without its metadata.
type Image struct {
	Content []byte `json:"content,omitzero"`
	Alt     string `json:"alt,omitzero"`
}

// File names a file by its SHA256, or embeds its Content.
type File struct {
	Name      string `json:"name"`
	SHA256    string `json:"sha256,omitzero"` // in hexadecimal
	Size      int64  `json:"size,omitzero"`
	MediaType string `json:"media_type,omitzero"`
	Content   []byte `json:"content,omitzero"`
	Show      Show   `json:"show,omitzero"`  // for a PDF whose pages are to be in the sealed file
	Embed     *bool  `json:"embed,omitzero"` // new(false), with Show, leaves out the original as an attachment
}

// Show is where the pages of a PDF stand in the sealed file.
type Show string

// The places of a PDF's pages.
const (
	ShowBefore Show = "before" // they open the file, as a contract does
	ShowAfter  Show = "after"  // they follow the evidence pages, as exhibits
)

// Check is a test that was made, and how it came out.
type Check struct {
	Name   string      `json:"name"`
	Result CheckResult `json:"result"`
	Detail string      `json:"detail,omitzero"`
}

// CheckResult is how a check came out.
type CheckResult string

// The results of a check.
const (
	Passed        CheckResult = "passed"
	Failed        CheckResult = "failed"
	Unknown       CheckResult = "unknown"
	NotApplicable CheckResult = "not_applicable"
)

// Event is one entry of the timeline.
type Event struct {
	At     time.Time `json:"at"`
	Actor  string    `json:"actor,omitzero"`
	Action string    `json:"action"`
	Detail string    `json:"detail,omitzero"`
}

// Section is a free block. Any of its parts may be left out.
type Section struct {
	Heading string `json:"heading,omitzero"`
	Text    string `json:"text,omitzero"`
	Facts   []Fact `json:"facts,omitzero"`
	Table   *Table `json:"table,omitzero"`
	Image   *Image `json:"image,omitzero"`
}

// Table has one cell in each row for each column.
type Table struct {
	Columns []string  `json:"columns"`
	Rows    [][]Value `json:"rows"`
}
