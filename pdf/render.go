// Package pdf draws a document as a tagged archival PDF. It holds the design; its subpackages hold the machinery.
package pdf

import (
	"fmt"
	"slices"
	"sync"

	"golang.org/x/text/language"

	"vidimus/evidence"
	"vidimus/evidence/picture"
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
	images map[evidence.Digest]embeddedImage

	shown       shownFiles
	attachments []archive.Attachment
	fitting     *fitting // nil unless the output has limits
}

// Render appends the PDF to dst: one revision, or an update to a submitted PDF. The same document and
// issue always give the same pages. It stops with a *TooLargeError once the file leaves no room for a seal within MaxBytes,
// or if it cannot be brought within the document's own limits. Whoever seals it must still call [Output.CheckSize].
func (r *Renderer) Render(dst []byte, doc *evidence.Document, issue Issue) (Output, error) {
	if doc.Output.HasLimits() {
		return r.fit(dst, doc, issue)
	}
	return r.render(dst, doc, issue, nil)
}

func (r *Renderer) render(dst []byte, doc *evidence.Document, issue Issue, f *fitting) (Output, error) {
	draft, err := r.layout(dst, doc, issue, f)
	if err != nil {
		return Output{}, err
	}
	return draft.Finish()
}

// Draft is a document whose pages are drawn.
type Draft struct {
	composer composer
	flows    *sync.Pool
	start    int // where the file begins in its buffer
	warnings []string
}

// Layout is the first half of Render, for those who time the halves apart. It heeds none of the document's own limits.
func (r *Renderer) Layout(dst []byte, doc *evidence.Document, issue Issue) (*Draft, error) {
	return r.layout(dst, doc, issue, nil)
}

func (r *Renderer) layout(dst []byte, doc *evidence.Document, issue Issue, f *fitting) (*Draft, error) {
	color, err := issue.Brand.color()
	if err != nil {
		return nil, err
	}
	logo := r.logos.prepare(issue.Brand.Logo)
	draft := &Draft{flows: &r.flows, start: len(dst), warnings: slices.Clone(logo.warnings)}
	labels, translated := label.For(doc.Language)
	if !translated {
		draft.warnings = append(draft.warnings, fmt.Sprintf("The service has no labels in the language %q, so its own are in English.", doc.Language))
	}

	if issue.Statement {
		labels = statementLabels(*labels)
	}

	shown, err := openShown(doc)
	if err != nil {
		return nil, err
	}

	pages := r.flows.Get().(*flow.Flow)
	pages.Text, pages.Mirrored = r.fonts.Begin(doc.Language.String()), readsRightToLeft(doc.Language)
	pages.SetFax(doc.Output.Style == evidence.Fax)
	c := &draft.composer
	*c = composer{Flow: pages, tags: &pages.File.Tags, doc: doc, issue: issue, labels: labels, theme: newTheme(color, pages.Fax()), shown: shown, fitting: f}
	if err := c.pages(dst, logo.picture); err != nil {
		c.Text.End()
		return nil, err
	}
	return draft, nil
}

// pages draws the file from its first page to its last.
func (c *composer) pages(dst []byte, logo *picture.Picture) error {
	width, height := paperSize(c.doc.Paper)
	if err := c.startFile(dst, width, height); err != nil {
		return err
	}
	c.listAttachments()
	c.Start(width, height)
	c.sealBlock(logo)
	c.submittedPages()
	if err := c.body(); err != nil {
		return err
	}
	if err := c.exhibits(); err != nil {
		return err
	}
	c.footers()
	return nil
}

// Finish is the second half of Render. The draft may not be used afterwards.
func (d *Draft) Finish() (Output, error) {
	c := &d.composer
	defer c.Text.End()
	pages := c.File.FrontPages() + c.File.Pages()
	file, err := c.Finish(archive.Description{
		ID: c.issue.ID, Title: c.doc.Title, Language: c.doc.Language.String(), RightToLeft: c.Mirrored, At: c.issue.SealedAt,
		Attachments: c.attachments,
	})
	if err != nil {
		return Output{}, err
	}
	out := Output{PDF: file, Pages: pages, Warnings: append(d.warnings, c.Text.Warnings()...)}
	c.shown.describe(&out)
	if c.fitting != nil {
		c.fitting.noteLargest(c, out, len(file)-d.start)
	}
	if len(file)-d.start+len(c.doc.Source) <= maxReusedSize {
		d.flows.Put(c.Flow)
	}
	return out, nil
}

// body draws all that the client submitted.
func (c *composer) body() error {
	c.opening()
	if err := c.blocks(); err != nil {
		return err
	}
	if c.doc.HasData {
		c.paragraph(c.labels.Data, &noteStyle, blockSpace)
	}
	return c.File.CheckSize()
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
