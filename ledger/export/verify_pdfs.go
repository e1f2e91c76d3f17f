package export

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/semaphore"

	"vidimus/internal/parallel"
	"vidimus/signing/verify"
)

// maxHeldBytes bounds the PDFs that are in memory at once. A larger one is there alone.
const maxHeldBytes = 256 << 20

// A pdfCheck is what became of one entry's PDF.
type pdfCheck struct {
	*line
	file *file

	code, fault  string            // why it is not the PDF that was issued
	sealProblems []*verify.Problem // of one that is
	sealer       *verify.Party
	extracted    bool
	extractErr   error
}

// checkPDFs notes the PDFs that are not as they were issued, and returns the findings about those that are.
func (c *check) checkPDFs(ctx context.Context) []Finding {
	if c.Statement.Clock == verify.TimestampClock && c.vouched {
		c.Now = c.Statement.SealedAt // every PDF existed by then, so a certificate that has expired since does no harm
	}
	seals := &Report{latest: map[string]int{}}
	if c.Extract != "" && (!c.vouched || !c.Statement.Valid) {
		c.Extract = ""
		seals.note(codeNotExtracted, "nothing is extracted unless a valid statement vouches for the ledger")
	}
	expected := func(yield func(pdfCheck) bool) {
		for i := 0; i < len(c.lines) && ctx.Err() == nil; i++ {
			l := &c.lines[i]
			if l.Erasure.Erased && !l.PDFIncluded {
				continue
			}
			if file := c.files.claim(l.FileName()); (file != nil || !l.Erasure.Erased) && !yield(pdfCheck{line: l, file: file}) {
				return
			}
		}
	}
	memory := semaphore.NewWeighted(maxHeldBytes)
	for pdf := range parallel.Map(expected, 4*runtime.GOMAXPROCS(0), func(pdf pdfCheck) pdfCheck {
		if pdf.file == nil {
			pdf.code, pdf.fault = codeMissing, pdf.FileName()+" is missing"
		} else if held := min(pdf.file.size, maxHeldBytes); memory.Acquire(ctx, held) == nil {
			defer memory.Release(held)
			c.checkPDF(&pdf)
		}
		return pdf
	}) {
		c.count(&pdf, seals)
	}
	return seals.Problems
}

func (c *check) checkPDF(pdf *pdfCheck) {
	content, err := c.files.read(pdf.file)
	if err != nil {
		pdf.code, pdf.fault = codeAltered, fmt.Sprintf("%s is damaged: %v", pdf.FileName(), err)
		return
	}
	seal := c.Verifier.Verify(content, c.Now)
	if pdf.code, pdf.fault = c.compare(pdf.line, sha256.Sum256(content) == pdf.SHA256, &seal); pdf.code != "" {
		return
	}
	pdf.sealProblems, pdf.sealer = seal.Problems, seal.Signer
	if c.Extract != "" && seal.Intact && !pdf.Erasure.Erased {
		_, pdf.extractErr = seal.Extract(filepath.Join(c.Extract, pdf.FileName()+".files"))
		pdf.extracted = pdf.extractErr == nil
	}
}

// compare says why a PDF is not its entry's. One whose seal records no provenance is tied to it by its digest alone.
func (c *check) compare(l *line, sameDigest bool, seal *verify.Report) (code, fault string) {
	switch name := l.FileName(); {
	case seal.Statement != nil:
		return codeAltered, name + " was replaced by a statement"
	case seal.Recorded && seal.EvidenceID != l.ID:
		return codeAltered, fmt.Sprintf("%s was replaced by the evidence %.64q, submitted by %.200q", name, seal.EvidenceID, seal.SubmittedBy)
	case !sameDigest && seal.Valid && seal.Recorded && !l.altered:
		return codeAltered, name + " does not have its entry's digest, though its own seal holds: it may have been extended since"
	case !sameDigest:
		return codeAltered, name + " was altered: it does not have its entry's digest"
	case seal.Recorded && seal.SubmittedBy != c.stated.Client:
		return codeOtherClient, fmt.Sprintf("submitted by %.200q, but the statement is about the client %q", seal.SubmittedBy, c.stated.Client)
	case seal.Recorded && !c.vouched && !l.altered && !l.Erasure.Erased && sumOf(seal.Reference) != l.referenceSum:
		return codeAltered, fmt.Sprintf("its line, for %s, was altered: its PDF has the reference %.200q", l.ID, seal.Reference)
	}
	return "", ""
}

func (c *check) count(pdf *pdfCheck, seals *Report) {
	standing := "as the ledger has it"
	if c.vouched && c.Statement.Valid {
		standing = "unaltered since it was issued"
	}
	for _, problem := range pdf.sealProblems {
		seals.noteEntry(pdf.Number, string(problem.Code), "%s, but %s", standing, problem.Detail)
	}
	if pdf.extracted {
		c.Totals.Extracted++
	} else if pdf.extractErr != nil {
		seals.noteEntry(pdf.Number, codeNotExtracted, "%v", pdf.extractErr)
	}
	switch {
	case pdf.code != "":
		c.noteEntry(pdf.Number, pdf.code, "%s", pdf.fault)
	case pdf.altered, pdf.Erasure.Erased:
	case len(pdf.sealProblems) > 0:
		c.Totals.Unreliable++
	default:
		c.Totals.Valid++
		c.countSealer(pdf.sealer)
	}
}

func (c *check) countSealer(party *verify.Party) {
	i := slices.IndexFunc(c.Sealers, func(s Sealer) bool { return s.Name == party.Name && s.Root == party.Root })
	if i < 0 {
		i, c.Sealers = len(c.Sealers), append(c.Sealers, Sealer{Name: party.Name, Root: party.Root})
	}
	c.Sealers[i].PDFs++
}
