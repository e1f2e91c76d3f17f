package export

import (
	"errors"
	"fmt"
	"strings"

	"vidimus/ledger"
	"vidimus/signing/verify"
)

// The codes of findings, beside those of package verify. docs/audit.md lists them all.
const (
	codeUnreadable   = "unreadable"
	codeCutShort     = "cut_short"
	codeAmbiguous    = "ambiguous_archive"
	codeNotStatement = "not_statement"
	codeWrongLedger  = "wrong_ledger"
	codeMissing      = "missing"
	codeAdded        = "added"
	codeAltered      = "altered"
	codeOutOfOrder   = "out_of_order"
	codeOtherClient  = "other_client"
	codeNotExtracted = "not_extracted"
	codeGap          = "gap"
	codeFork         = "fork"
)

// Finding is a reason not to accept an export.
type Finding struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
	First  int64  `json:"first,omitzero"` // the entries that it is about, if any
	Last   int64  `json:"last,omitzero"`
}

func (f Finding) words() string {
	if f.First == 0 {
		return verify.Line("Problem", f.Detail)
	}
	return verify.Line("Problem", ledger.RangeText(f.First, f.Last)+": "+f.Detail)
}

// Erased is an entry whose evidence was erased.
type Erased struct {
	Number      int64          `json:"number"`
	ID          string         `json:"id"`
	Erasure     ledger.Erasure `json:"erased_at"`
	PDFIncluded bool           `json:"pdf_included,omitzero"` // it was erased while the export was made, and its PDF is still here
}

// Sealer counts the valid PDFs that one name has sealed under one root.
type Sealer struct {
	Name string `json:"name"`
	Root string `json:"root"`
	PDFs int    `json:"pdfs"`
}

// Totals count what was checked.
type Totals struct {
	Entries    int64 `json:"entries"` // as the statement has it
	Valid      int   `json:"valid"`
	Erased     int   `json:"erased"`
	Unreliable int   `json:"unreliable"` // PDFs that have the right digest, but whose seals cannot be relied on
	Ignored    int   `json:"ignored"`    // files that Finder or Explorer left
	Extracted  int   `json:"extracted,omitzero"`
}

// Report is all that an export shows.
type Report struct {
	Valid bool `json:"valid"`
	// Complete says that the statement is valid, and that nothing is missing, added, altered or out of order.
	Complete  bool           `json:"complete"`
	Problems  []Finding      `json:"problems"`
	Statement *verify.Report `json:"statement_pdf,omitzero"`
	Erased    []Erased       `json:"erased,omitzero"`
	Sealers   []Sealer       `json:"sealers,omitzero"`
	Totals    Totals         `json:"totals"`

	stated *ledger.Statement
	chains []ledger.Chain // of each entry, if the statement vouches for them
	latest map[string]int // the place among Problems of each code's last
}

// Unreadable is the report on an export whose files could not be listed.
func Unreadable(err error) *Report {
	code := codeUnreadable
	if errors.Is(err, errAmbiguous) {
		code = codeAmbiguous
	} else if errors.Is(err, errNoDirectory) {
		code = codeCutShort
	}
	return &Report{Problems: []Finding{{Code: code, Detail: err.Error()}}}
}

func (r *Report) note(code, format string, args ...any) { r.noteEntry(0, code, format, args...) }

// noteEntry makes one finding of what holds in the same words for entries in a row.
func (r *Report) noteEntry(number int64, code, format string, args ...any) {
	detail := fmt.Sprintf(format, args...)
	if i, found := r.latest[code]; found && number > 1 && r.Problems[i].Last == number-1 && r.Problems[i].Detail == detail {
		r.Problems[i].Last = number
		return
	}
	r.latest[code] = len(r.Problems)
	r.Problems = append(r.Problems, Finding{code, detail, number, number})
}

// Words gives the report in plain words, under the export's name.
func (r *Report) Words(name string) string {
	var b strings.Builder
	b.WriteString(verify.Heading(name, map[bool]string{true: "VALID export", false: "NOT VALID as an export"}[r.Valid]))
	for _, problem := range r.Problems {
		b.WriteString(problem.words())
	}
	if r.stated == nil {
		return b.String()
	}
	b.WriteString(verify.Line("Statement", sealWords(r.Statement)) + verify.StatementWords(r.stated))
	for _, sealer := range r.Sealers {
		b.WriteString(verify.Line("PDFs", sealer.words(r.Statement.Signer)))
	}
	for _, erased := range r.Erased {
		b.WriteString(verify.Line("Erased", erased.words()))
	}
	if r.Totals.Ignored > 0 {
		b.WriteString(verify.Line("Ignored", fmt.Sprintf("%d of the files that Finder and Explorer leave, such as .DS_Store", r.Totals.Ignored)))
	}
	if r.Totals.Extracted > 0 {
		b.WriteString(verify.Line("Extracted", fmt.Sprintf("the facts of %d", r.Totals.Extracted)))
	}
	return b.String() + verify.Line("Totals", r.totalsWords())
}

// words cannot tell a new name or root from a stranger who is trusted too, so it leaves that to the reader.
func (s Sealer) words(ofStatement *verify.Party) string {
	if s.Name == ofStatement.Name && s.Root == ofStatement.Root {
		return fmt.Sprintf("%d sealed by %q", s.PDFs, s.Name)
	}
	return fmt.Sprintf("%d sealed by %q, trusted through %q: NOT as the statement is, so make sure that both are the same service", s.PDFs, s.Name, s.Root)
}

func sealWords(statement *verify.Report) string {
	clock := "the signer's own clock"
	if statement.Clock == verify.TimestampClock {
		clock = "the clock of a trusted timestamp"
	}
	if !statement.Trusted {
		return fmt.Sprintf("sealed by someone named %q, NOT trusted", statement.Signer.Name)
	}
	return fmt.Sprintf("sealed by %q, trusted through %q, at %s on %s", statement.Signer.Name, statement.Signer.Root, ledger.TimeText(statement.SealedAt), clock)
}

func erasureWords(e ledger.Erasure) string {
	switch {
	case !e.Erased:
		return "not erased"
	case e.At.IsZero():
		return "erased at a time that is not recorded"
	}
	return "erased at " + ledger.TimeText(e.At)
}

func (e Erased) words() string {
	when := strings.TrimPrefix(erasureWords(e.Erasure), "erased ")
	if e.PDFIncluded {
		when += ", while the export was made: its PDF is still here, and may be deleted"
	}
	return fmt.Sprintf("entry %d, %s, %s", e.Number, e.ID, when)
}

func (r *Report) totalsWords() string {
	t := r.Totals
	words := fmt.Sprintf("%d stated: %d valid, %d erased", t.Entries, t.Valid, t.Erased)
	if t.Unreliable > 0 {
		words += fmt.Sprintf(", %d with the right digest but a seal that cannot be relied on", t.Unreliable)
	}
	if rest := t.Entries - int64(t.Valid+t.Erased+t.Unreliable); rest > 0 {
		words += fmt.Sprintf(", %d not accounted for", rest)
	}
	if r.Complete {
		return words + "; nothing is missing, added, altered or out of order"
	}
	return words + "; NOT proved complete"
}
