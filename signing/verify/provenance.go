package verify

import (
	"fmt"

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

	pagesText string
}

func provenanceOf(stated *signing.Provenance) Provenance {
	if stated == nil {
		return Provenance{}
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
