package sealed

import (
	"fmt"
	"hash"
	"strings"

	"vidimus/internal/pdffile"
	"vidimus/ledger"
)

// provenanceKey is the entry of a signature dictionary that holds a Provenance. A submitted PDF can bring any pages,
// attachments and metadata, but nothing of it gets into that dictionary.
const provenanceKey = "VidimusProvenance"

// maxSubmittedPages is more than the largest file has room for.
const maxSubmittedPages = 1 << 21

// Provenance is what the service itself states about a file.
type Provenance struct {
	EvidenceID  string
	SubmittedBy string // empty for a file that was issued offline
	Title       string
	Reference   string

	Statement *ledger.Statement // stands alone: the file is then no evidence, but the service's word on a ledger

	SubmittedPages []PageRange
	// The submitted PDF whose bytes begin the file, if one does.
	PrefixName string
	PrefixSize int
	PrefixHash hash.Cloner // a SHA-256 that has taken it in, or nil; it spares the seal that work, and is not written
}

// PageRange is pages in a row, counted from 1.
type PageRange struct{ First, Last int }

// PagesText gives the submitted pages as people write them, such as "1-3, 7".
func (p *Provenance) PagesText() string {
	var ranges []string
	for _, pages := range p.SubmittedPages {
		if pages.First == pages.Last {
			ranges = append(ranges, fmt.Sprint(pages.First))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", pages.First, pages.Last))
		}
	}
	return strings.Join(ranges, ", ")
}

// Write writes the entry into the open dictionary of a signature.
func (p *Provenance) Write(w *pdffile.Writer) {
	w.Raw("/" + provenanceKey + "<</Pages[")
	for _, pages := range p.SubmittedPages {
		w.Numbers(float64(pages.First), float64(pages.Last))
	}
	w.Raw("]")
	for _, entry := range [...]struct{ key, text string }{
		{"/ID", p.EvidenceID}, {"/By", p.SubmittedBy}, {"/Title", p.Title}, {"/Ref", p.Reference}, {"/PrefixName", p.PrefixName},
	} {
		if entry.text != "" {
			w.Raw(entry.key).Text(entry.text)
		}
	}
	if p.PrefixSize > 0 {
		w.Raw("/PrefixSize ").Int(p.PrefixSize)
	}
	if p.Statement != nil {
		w.Raw("/Statement").Text(p.Statement.JSON())
	}
	w.Raw(">>")
}

// readProvenance follows no reference, so all that it reads lies in the signed bytes beside the signature's value.
func readProvenance(s signature) (*Provenance, *Problem) {
	dict := s.dict.Entry(provenanceKey)
	if dict.Kind != pdffile.Dict {
		return nil, nil
	}
	p := &Provenance{
		EvidenceID: dict.Entry("ID").Text(), SubmittedBy: dict.Entry("By").Text(), Title: dict.Entry("Title").Text(), Reference: dict.Entry("Ref").Text(),
		PrefixName: dict.Entry("PrefixName").Text(), PrefixSize: max(0, dict.Entry("PrefixSize").Int()),
	}
	sound, last := p.PrefixSize <= len(s.before) && s.dict.Offset+len(s.dict.Raw) <= s.end, 0
	for numbers := dict.Entry("Pages").Items(); len(numbers) >= 2 && sound; numbers = numbers[2:] {
		pages := PageRange{numbers[0].Int(), numbers[1].Int()}
		sound, last = last < pages.First && pages.First <= pages.Last && pages.Last <= maxSubmittedPages, pages.Last
		p.SubmittedPages = append(p.SubmittedPages, pages)
	}
	if !sound {
		return nil, Problemf(BadSignature, "what the seal says of the submitted pages is malformed")
	}
	if stated := dict.Entry("Statement"); len(stated.Raw) > 0 {
		var err error
		if p.Statement, err = ledger.ParseStatement(stated.Text()); err != nil {
			return nil, Problemf(BadSignature, "the statement in the seal is malformed: %v", err)
		}
	}
	return p, nil
}
