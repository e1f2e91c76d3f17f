package page

import (
	"slices"
	"time"
)

// MaxFiles is how many files one check takes.
const MaxFiles = 20

// Finding is what a page has to tell. It is the key of a headline, and with ".text" of the words under it.
type Finding string

// Before any upload.
const (
	Welcome  Finding = "welcome"
	Record   Finding = "record" // the link's id is of evidence issued here
	NoRecord Finding = "no-record"
)

// Verdicts on a file.
const (
	Match      Finding = "match"
	OtherMatch Finding = "other-match" // issued here, but under another id than the link's
	Additions  Finding = "additions"   // an issued file, with more after its end
	NoMatch    Finding = "no-match"
	Empty      Finding = "empty"
	NotPDF     Finding = "not-pdf"

	allMatch    Finding = "all-match"
	notAllMatch Finding = "not-all-match"
)

// Why a request came to nothing.
const (
	NoFile      Finding = "no-file"
	TooLarge    Finding = "too-large"
	Incomplete  Finding = "incomplete"
	Wait        Finding = "wait"
	Unavailable Finding = "unavailable"
	NoPage      Finding = "no-page"
	LinkEnded   Finding = "link-ended"
	LinkErased  Finding = "link-erased"
)

// Result is a finding with all that may be shown beside it. It has no place for a document's title or reference.
type Result struct {
	Finding Finding
	Seconds int // of Wait

	FileName string // as the visitor uploaded it
	SHA256   string
	SealedAt time.Time
	Sealer   string // unknown for evidence from an earlier format, and so are its SubmittedPages
	Erased   bool

	// Only for someone who has shown that they hold the file.
	ID, Submitter, SubmittedPages string
}

type resultsPage struct {
	frame
	Results           []Result // the first is the page's headline
	AreVerdicts       bool
	Matches, Uploaded int // of several files
}

func (resultsPage) MaxFiles() int { return MaxFiles }

func (v Visit) results(results ...Result) resultsPage {
	return resultsPage{frame: v.translated(results[0].Finding), Results: results}
}

// Form draws the check with no verdict on any file.
func (v Visit) Form(result Result) ([]byte, error) { return render("check.html", v.results(result)) }

// Verdicts draws the check with a verdict on each file, and above several, one on them all.
func (v Visit) Verdicts(files []Result) ([]byte, error) {
	page := v.results(files...)
	if len(files) > 1 {
		matches := len(slices.DeleteFunc(slices.Clone(files), func(file Result) bool { return file.Finding != Match }))
		summary := Result{Finding: notAllMatch}
		if matches == len(files) {
			summary.Finding = allMatch
		}
		page = v.results(append([]Result{summary}, files...)...)
		page.Matches, page.Uploaded = matches, len(files)
	}
	page.AreVerdicts = true
	return render("check.html", page)
}

// Notice draws a finding alone, for someone who did not come to check a file.
func (v Visit) Notice(result Result) ([]byte, error) { return render("notice.html", v.results(result)) }

// Home draws the ways to the check and to the API.
func (v Visit) Home() ([]byte, error) { return render("home.html", v.translated("")) }
