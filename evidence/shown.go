package evidence

import (
	"cmp"
	"errors"
	"time"

	"vidimus/pdf/submitted"
)

// checkShown judges "show" and "embed", and leaves the PDF itself to [Batch.Check].
func (p *parser) checkShown(file *sentFile, members givenMembers) {
	hasContent := members.hasContent()
	switch {
	case file.Show != "" && !hasContent:
		p.addErrorIn(members, "show", `needs the PDF itself, under "content" or "part"`)
	case members.has("embed") && file.embed && !hasContent:
		p.addErrorIn(members, "embed", `needs the file itself, under "content" or "part"`)
	case !file.embed && hasContent && file.Show == "":
		p.addErrorIn(members, "embed", `can be false only with "show"; to name a file without embedding it, send only its "sha256"`)
	case file.Show != "":
		p.inspectLater(file, members)
	}
}

func (p *parser) inspectLater(file *sentFile, members givenMembers) {
	if p.shown == nil {
		p.shown = &shownPDFs{inspected: map[Digest]inspection{}}
	}
	if p.shown.files++; p.shown.files > MaxRequestShownFiles {
		p.stop(tooManyShownFiles)
		return
	}
	holder := "content"
	if members.has("part") {
		holder = "part"
	}
	shown, doc, pdf, embed := p.shown, p.document, file.content, file.embed
	p.checks = append(p.checks, pendingCheck{
		at:   p.pointerIn(members, holder),
		cost: inspectCostPerFile + time.Duration(len(pdf.bytes))*inspectCostPerByte,
		run:  func() error { return shown.add(doc, pdf) },
	})
	if !embed {
		p.checks = append(p.checks, pendingCheck{at: p.pointerIn(members, "embed"), run: func() error {
			if shown.inspected[pdf.digest].Signed {
				return errors.New("cannot be false for a PDF that is signed, since its signature holds only in the embedded original")
			}
			return nil
		}})
	}
}

// shownPDFs are those of one request. Each is inspected once, however often it is shown.
type shownPDFs struct {
	files, pages, work int
	inspected          map[Digest]inspection
}

type inspection struct {
	submitted.Info
	err error
}

// add counts a PDF toward the request's limits and the document's cost. Drawing reads it again for each use.
func (s *shownPDFs) add(doc *Document, pdf content) error {
	if s.pages > MaxRequestShownPages || s.work > MaxRequestShownWork {
		return nil // an earlier file has been refused for it
	}
	found, known := s.inspected[pdf.digest]
	if !known {
		found.Info, found.err = submitted.Inspect(pdf.bytes)
		s.inspected[pdf.digest] = found
	}
	if s.pages += found.Pages; s.pages > MaxRequestShownPages {
		return errors.New(tooManyShownPages)
	}
	if s.work += found.Work; s.work > MaxRequestShownWork {
		return cmp.Or(found.err, errors.New(tooMuchShownWork))
	}
	doc.Cost += time.Duration(found.Pages)*costPerShownPage + time.Duration(found.Work)*costPerShownWork
	return found.err
}
