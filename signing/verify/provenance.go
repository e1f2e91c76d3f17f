package verify

import (
	"fmt"

	"vidimus/ledger"
	"vidimus/signing"
)

// Provenance is what the service itself states about a file. It is read from the seal's own dictionary and nowhere
// else, since a submitted PDF can bring any pages, attachments and metadata.
type Provenance struct {
	Recorded       bool   `json:"provenance_recorded"` // the rest is given only if so
	EvidenceID     string `json:"evidence_id,omitzero"`
	SubmittedBy    string `json:"submitted_by,omitzero"` // empty for a file that was issued offline
	Title          string `json:"title,omitzero"`
	Reference      string `json:"reference,omitzero"`
	SubmittedPages []int  `json:"submitted_pages,omitzero"`

	Statement *ledger.Statement `json:"statement,omitzero"` // in place of those five, if the file is one

	pagesText string
}

func provenanceOf(stated *signing.Provenance) Provenance {
	if stated == nil {
		return Provenance{}
	}
	if stated.Statement != nil {
		return Provenance{Recorded: true, Statement: stated.Statement}
	}
	p := Provenance{
		Recorded: true, EvidenceID: stated.EvidenceID, SubmittedBy: stated.SubmittedBy, Title: stated.Title, Reference: stated.Reference,
		SubmittedPages: []int{}, pagesText: stated.PagesText(),
	}
	for _, pages := range stated.SubmittedPages {
		for page := pages.First; page <= pages.Last; page++ {
			p.SubmittedPages = append(p.SubmittedPages, page)
		}
	}
	return p
}

func (p Provenance) words() string {
	if !p.Recorded {
		return Line("Evidence", "its id, its submitter and which pages were submitted are not recorded in this seal")
	}
	if p.Statement != nil {
		return Line("Statement", "the service's own, on a client's ledger; only its export shows that the entries are all there") +
			StatementWords(p.Statement)
	}
	about, submitter := fmt.Sprintf("%s, titled %q", p.EvidenceID, p.Title), fmt.Sprintf("by %q", p.SubmittedBy)
	if p.Reference != "" {
		about += fmt.Sprintf(", reference %q", p.Reference)
	}
	if p.SubmittedBy == "" {
		submitter = "by no client: it was issued offline"
	}
	words := Line("Evidence", about) + Line("Submitted", submitter)
	if p.pagesText == "" {
		return words + Line("Pages", "none came from a submitted PDF")
	}
	return words + Line("Pages", p.pagesText+" came from submitted PDFs: nothing on them is a statement of the service")
}

// StatementWords sets all that a statement states.
func StatementWords(s *ledger.Statement) string {
	return Line("Client", fmt.Sprintf("%q", s.Client)) + Line("Period", s.PeriodText()) + Line("Entries", s.EntriesText()) +
		Line("Chain", s.Before.String()+" before") + Line("", s.After.String()+" after") +
		Line("Ledger", s.LedgerSHA256.String()+" is the SHA-256 of "+ledger.LedgerFile)
}

// Heading sets a verdict as Words does.
func Heading(name, verdict string) string { return printable(name) + ": " + verdict + "\n" }
