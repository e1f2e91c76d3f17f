// Package label holds the words that the service itself prints, in each language that it speaks.
// All but the English ones are model-translated.
package label

import "golang.org/x/text/language"

// Labels is one language's wording. Names in {braces} are filled in when the label is drawn.
type Labels struct {
	// The service's own block, at the head of the first page.
	Seal          string
	EvidenceID    string
	SealedAt      string
	SubmittedBy   string
	SealedBy      string
	IssuedOffline string // stands where the client's name would
	Proves        string
	ProvesOffline string // replaces Proves in a file made without the service
	OwnClock      string // follows Proves at level B-B
	Timestamped   string // follows Proves at the higher levels
	Verify        string // stands before the address of the public page

	// Submitted PDFs whose pages are shown.
	SubmittedPages     string // heads their list, in the service's block
	SubmittedPagesNote string
	Exhibit            string
	CameSigned         string

	// What a preview says instead.
	Preview     string
	NotEvidence string
	PreviewNote string // replaces Proves, and must be shorter

	// Descriptions of pictures and embedded files, for screen readers.
	QRCode       string
	Logo         string
	EvidenceJSON string

	// The overview under the title.
	Reference     string
	EarliestEvent string
	LatestEvent   string

	// Headings.
	Facts    string
	Parties  string
	Files    string
	Checks   string
	Timeline string

	// Heads of columns.
	File   string
	Size   string
	Check  string
	Result string
	Detail string
	Time   string
	Event  string
	Actor  string
	Row    string // over the row numbers of a table that is drawn in parts

	// Values.
	Passed   string
	Failed   string
	Unknown  string
	Yes      string
	No       string
	Embedded string // said of a file that travels inside the PDF

	NotApplicable string // said of a check that had no bearing on the matter

	// Notes.
	SubmittedImage string // under every picture that came with the document
	ReducedImage   string // in its place, if the output's limits made the picture smaller
	ImagePart      string // follows either, under each part of a picture that is continued over pages
	Columns        string // over each part of a table too wide for the page
	Data           string
	Page           string
}

// translations is keyed by base language, as in "it".
var translations = map[string]*Labels{
	"ar": &arabic,
	"de": &german,
	"en": &english,
	"es": &spanish,
	"fr": &french,
	"it": &italian,
	"ja": &japanese,
	"nl": &dutch,
	"pl": &polish,
	"pt": &portuguese,
	"ru": &russian,
	"tr": &turkish,
	"zh": &chinese,
}

// For returns the labels in the language of tag, or the English ones and false when there are none.
func For(tag language.Tag) (*Labels, bool) {
	base, _, _ := tag.Raw()
	labels, ok := translations[base.String()]
	if !ok {
		return &english, false
	}
	if labels == &chinese {
		if script, _ := tag.Script(); script.String() == "Hant" { // which zh-TW and zh-HK imply
			return &traditionalChinese, true
		}
	}
	return labels, true
}
