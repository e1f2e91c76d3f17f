// Package pdf draws a document as a tagged archival PDF. It holds the design; its subpackages hold the machinery.
package pdf

import (
	"fmt"
	"slices"
	"sync"

	"golang.org/x/text/language"

	"vidimus/evidence"
	"vidimus/pdf/archive"
	"vidimus/pdf/flow"
	"vidimus/pdf/label"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// maxReusedSize is the size of the largest file whose working memory is kept for the next.
const maxReusedSize = 1 << 20

// Renderer draws documents. It is safe for concurrent use.
type Renderer struct {
	fonts *typeset.Library
	logos logoCache
	flows sync.Pool
}

// NewRenderer returns a Renderer that has the built-in fonts, and after them those in fontDirs.
func NewRenderer(fontDirs ...string) (*Renderer, error) {
	fonts, err := typeset.NewLibrary(fontDirs...)
	if err != nil {
		return nil, err
	}
	return &Renderer{fonts: fonts, flows: sync.Pool{New: func() any { return new(flow.Flow) }}}, nil
}

// composer draws one document.
type composer struct {
	*flow.Flow
	tags   *tag.Tree
	doc    *evidence.Document
	issue  Issue
	labels *label.Labels
	theme  theme
	images map[evidence.Digest]archive.Image
}

// Render appends the PDF to dst: one revision, with a classic cross-reference table.
// The same document and issue always give the same pages.
func (r *Renderer) Render(dst []byte, doc *evidence.Document, issue Issue) (Output, error) {
	color, err := issue.Brand.color()
	if err != nil {
		return Output{}, err
	}
	logo, err := r.logos.prepare(issue.Brand.Logo)
	if err != nil {
		return Output{}, err
	}
	var out Output
	labels, translated := label.For(doc.Language)
	if !translated {
		out.Warnings = append(out.Warnings, fmt.Sprintf("The service has no labels in the language %q, so its own are in English.", doc.Language))
	}

	languageTag := doc.Language.String()
	text := r.fonts.Begin(languageTag)
	defer text.End()
	pages := r.flows.Get().(*flow.Flow)
	width, height := paperSize(doc.Paper)
	pages.Start(dst, text, width, height, readsRightToLeft(doc.Language))

	c := &composer{Flow: pages, tags: &pages.File.Tags, doc: doc, issue: issue, labels: labels, theme: newTheme(color)}
	c.sealBlock(logo)
	if err := c.body(); err != nil {
		return Output{}, err
	}
	c.footers()
	out.PDF, err = pages.Finish(archive.Description{
		ID: issue.ID, Title: doc.Title, Language: languageTag, RightToLeft: pages.Mirrored, At: issue.SealedAt, Attachments: c.attachments(),
	})
	if err != nil {
		return Output{}, err
	}
	out.Pages, out.Warnings = pages.File.Pages(), append(out.Warnings, text.Warnings()...)
	if len(out.PDF)-len(dst)+len(doc.Source) <= maxReusedSize {
		r.flows.Put(pages)
	}
	return out, nil
}

// body draws all that the client submitted.
func (c *composer) body() error {
	c.opening()
	if len(c.doc.Facts) > 0 {
		c.Keep(c.heading(c.labels.Facts))
		c.facts(c.doc.Facts)
	}
	if err := c.parties(); err != nil {
		return err
	}
	c.files()
	c.checks()
	c.timeline()
	for i := range c.doc.Sections {
		if err := c.section(&c.doc.Sections[i]); err != nil {
			return err
		}
	}
	if c.doc.HasData {
		c.paragraph(c.labels.Data, &noteStyle, blockSpace)
	}
	return nil
}

// paperSize is in whole points, as most PDFs have it, which keeps every coordinate short.
func paperSize(paper evidence.Paper) (width, height float64) {
	if paper == evidence.Letter {
		return 612, 792
	}
	return 595, 842
}

var rightToLeftScripts = []string{"Arab", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm", "Rohg", "Mand", "Samr"}

func readsRightToLeft(tag language.Tag) bool {
	script, _ := tag.Script()
	return slices.Contains(rightToLeftScripts, script.String())
}
