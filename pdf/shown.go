package pdf

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"vidimus/evidence"
	"vidimus/internal/pdffile"
	"vidimus/pdf/archive"
	"vidimus/pdf/flow"
	"vidimus/pdf/submitted"
	"vidimus/pdf/tag"
)

// shownFile is a submitted PDF whose pages are in the sealed file.
type shownFile struct {
	*submitted.Document
	file       *evidence.File
	index      int    // among the document's files
	exhibit    int    // its number, or 0 if it comes before the evidence pages
	attachment string // the name of its embedded original
	firstPage  int
	pageRange  flow.Slot
	overflowed bool
}

// shownFiles are in the order of their pages.
type shownFiles struct {
	before, after []*shownFile
	base          *shownFile // whose bytes begin the result
	claims        submitted.Claims
}

func openShown(doc *evidence.Document) (shown shownFiles, err error) {
	for i := range doc.Files {
		s := &doc.Files[i]
		if s.Show == "" {
			continue
		}
		opened, err := submitted.Open(s.Content)
		if err != nil { // its message may quote the file, and was given before acceptance
			return shown, fmt.Errorf("files[%d] is not a PDF whose pages can be shown", i)
		}
		if s.Show == evidence.ShowBefore {
			shown.before = append(shown.before, &shownFile{Document: opened, file: s, index: i})
		} else {
			shown.after = append(shown.after, &shownFile{Document: opened, file: s, index: i, exhibit: len(shown.after) + 1})
		}
	}
	if len(shown.before) == 1 && shown.before[0].Obstacle == "" {
		shown.base = shown.before[0]
		shown.claims = shown.base.Claims(len(shown.after) > 0)
	}
	return shown, nil
}

func (s *shownFiles) all() []*shownFile {
	return append(s.before[:len(s.before):len(s.before)], s.after...)
}

// startFile begins the file, with the submitted pages that come before the evidence.
func (c *composer) startFile(dst []byte, width, height float64) error {
	bytes, elements := expectedSize(c.doc)
	if base := c.shown.base; base != nil {
		const ownPagesAndSeal = 96 << 10
		room := bytes - len(base.file.Content) + ownPagesAndSeal
		c.File.StartAfter(dst, base.Document, c.shown.claims, c.doc.Language.String(), width, height, min(room, MaxBytes))
	} else {
		c.File.Start(dst, width, height)
		c.File.Expect(bytes, elements)
	}
	if c.issue.Preview {
		c.watermark()
	}
	if c.doc.Output.Stamp && len(c.shown.before) > 0 {
		c.File.SetStamp(c.Detached(c.evidenceID(), &smallStyle))
	}
	for _, s := range c.shown.before {
		if s == c.shown.base {
			s.firstPage = 1
			c.File.ShowBase(s.file.Name)
			continue
		}
		s.firstPage = c.File.FrontPages() + 1
		copied, err := c.File.CopyBefore(s.Document, s.file.Name, c)
		if err = cmp.Or(err, c.File.CheckSize()); err != nil {
			return err
		}
		s.overflowed = copied.Overflowed()
	}
	return nil
}

// SetText implements [submitted.Typesetter].
func (c *composer) SetText(text string, width, height, size float64) ([]byte, pdffile.Ref) {
	const inset, spacing, tiny = 2, 1.2, 0.5
	defer c.Text.Release(c.Text.Mark())
	shaped, room := c.Shape(text, &valueStyle), max(1, width-2*inset)
	for size = min(size, height/spacing); ; size *= 0.9 {
		lines := c.Text.Break(nil, shaped.Sized(size), room)
		if spare := height - float64(len(lines))*size*spacing; spare >= 0 || size < tiny {
			if len(lines) > 1 {
				spare = min(spare, 2*inset)
			}
			return c.AppendText(nil, lines, inset, height-spare/2, room, size*spacing), c.File.Fonts()
		}
	}
}

// submittedPages continues the service's block with the list of the pages that are not its own. A submitted page can
// look like anything, so the list stands where no document can imitate it.
func (c *composer) submittedPages() {
	all := c.shown.all()
	if len(all) == 0 {
		return
	}
	const padding, rangeWidth = 8, 84
	block := c.tags.Add(tag.Root, tag.Division)
	r := c.NewRow()
	r.Top, r.Bottom, r.Decorate = padding, 3, c.tint
	r.Cell(0, c.Width, flow.Start).Text(c.labels.SubmittedPages, &strongStyle, c.tags.Add(block, tag.Paragraph))
	c.Place(r.Text(c.labels.SubmittedPagesNote, &sealStyle, c.tags.Add(block, tag.Paragraph)))

	list := c.tags.Add(block, tag.List)
	for i, s := range all {
		item, r := c.tags.Add(list, tag.Item), c.NewRow()
		label, body := c.tags.Add(item, tag.ItemLabel), c.tags.Add(item, tag.ItemBody)
		r.Cell(rangeWidth, c.Width-rangeWidth, flow.Start).Text(c.nameOf(s), &cellStyle, body)
		if s.Signed {
			r.Text(strings.Replace(c.labels.CameSigned, "{name}", s.attachment, 1), &sealStyle, body)
		}
		isLast := i == len(all)-1
		if r.Bottom = 2; isLast {
			r.Bottom = padding
		}
		r.Decorate = func(f flow.Fragment) {
			if c.tint(f); f.First {
				s.pageRange = c.Reserve(0, rangeWidth, f.Top, &strongStyle, label)
			}
			if isLast && f.Last {
				c.bandEdge(f.Bottom)
			}
		}
		c.Place(r)
	}
}

func (c *composer) nameOf(s *shownFile) string {
	if s.exhibit == 0 {
		return s.file.Name
	}
	return fill(c.labels.Exhibit, "{number}", s.exhibit) + " · " + s.file.Name
}

// exhibits draws the pages that follow the evidence, and then knows where every submitted page is.
func (c *composer) exhibits() error {
	for _, s := range c.shown.after {
		s.firstPage = c.File.FrontPages() + c.File.Pages() + 1
		const maxHeadLength = 120 // which leaves most of the sheet to the page
		head := pdffile.Clip(strings.Join(strings.Fields(c.nameOf(s)), " "), maxHeadLength)
		copied := c.File.BeginExhibit(s.Document, head, c)
		for i := range s.Pages {
			if err := cmp.Or(c.exhibitPage(s, copied, head, i), c.File.CheckSize()); err != nil {
				return err
			}
		}
		s.overflowed = copied.Overflowed()
	}
	for _, s := range c.shown.all() {
		pages := strconv.Itoa(s.firstPage)
		if len(s.Pages) > 1 {
			pages += "–" + strconv.Itoa(s.firstPage+len(s.Pages)-1)
		}
		c.FillSlot(s.pageRange, pages)
	}
	return nil
}

// exhibitPage fits a page into a frame, under a head that keeps it from passing for one of the service's own.
func (c *composer) exhibitPage(s *shownFile, copied archive.Copy, head string, index int) error {
	const padding, numberWidth = 6, 130
	defer c.Text.Release(c.Text.Mark())
	width, height := s.Pages[index].Size()
	c.NewPage(width > height)
	frameTop, _ := c.Rest()
	sheet, r := c.tags.Add(tag.Root, tag.Division), c.NewRow()
	r.Top, r.Bottom = 4, 4
	r.Decorate = func(f flow.Fragment) { c.Fill(0, f.Top, c.Width, f.Bottom-f.Top, c.theme.tint) }
	r.Cell(padding, c.Width-numberWidth-2*padding, flow.Start).Text(head, &strongStyle, c.tags.Add(sheet, tag.Paragraph))
	if c.issue.Client != "" {
		r.Text(c.labels.SubmittedBy+": "+c.issue.Client, &sealStyle, c.tags.Add(sheet, tag.Paragraph))
	}
	number := fill(fill(c.labels.Page, "{pages}", len(s.Pages)), "{page}", index+1)
	c.Place(r.Cell(c.Width-numberWidth-padding, numberWidth, flow.End).Text(number, &cellStyle, c.tags.Add(sheet, tag.Paragraph)))

	top, room := c.Rest()
	scale := min(1, c.Width/width, room/height)
	width, height = width*scale, height*scale
	left := flow.Margin + (c.Width-width)/2
	operators, err := copied.Exhibit(index, tag.Box{Left: left, Bottom: c.PageHeight - top - height, Right: left + width, Top: c.PageHeight - top})
	c.Paint(c.tags.Add(sheet, tag.Division), operators)
	c.Canvas.Frame(left-0.25, top-0.25, width+0.5, height+0.5, ruleWidth, hairline)
	c.Canvas.Frame(flow.Margin-0.5, frameTop-0.5, c.Width+1, top+height-frameTop+1, 0.75, c.theme.accent)
	return err
}

// describe adds to the output which pages were submitted, and what showing them gave up. Warnings outlive an erasure,
// so they name no file.
func (s *shownFiles) describe(out *Output) {
	if len(s.before)+len(s.after) == 0 {
		return
	}
	warn := func(format string, args ...any) { out.Warnings = append(out.Warnings, fmt.Sprintf(format, args...)) }
	for _, f := range s.all() {
		out.Submitted = append(out.Submitted, PageRange{First: f.firstPage, Last: f.firstPage + len(f.Pages) - 1})
		if f == s.base {
			out.PrefixName, out.PrefixSize, out.PrefixHash = f.file.Name, len(f.file.Content), f.file.Hashed
			continue
		}
		lost := f.LostByCopying()
		if f.overflowed {
			lost = append(lost, "some of its very many links, comments and bookmarks")
		}
		reason, original := cmp.Or(f.Obstacle, "is one of several that come before the evidence"), "The embedded original is unchanged."
		if f.exhibit > 0 {
			reason = "is an exhibit"
		}
		if !f.file.Embedded {
			original = "The original is not embedded."
		}
		if len(lost) > 0 {
			warn("The pages of files[%d] were copied, because it %s. The copy leaves out: %s. %s", f.index, reason, strings.Join(lost, "; "), original)
		} else if f.exhibit == 0 {
			warn("The pages of files[%d] were copied, because it %s. %s", f.index, reason, original)
		}
	}
	if s.base != nil {
		for _, standard := range s.claims.Dropped {
			warn("files[%d] claims %s. The sealed file does not, because the pages and attachments that were added to it cannot promise that.", s.base.index, standard)
		}
		if s.claims.RelabelledAsPart3 {
			warn("files[%d] claims PDF/A-1 or PDF/A-2, which allow no evidence.json. The sealed file claims PDF/A-3, at the same level. The service has checked neither claim.", s.base.index)
		}
	}
	var unclaimed []string
	if !s.claims.Archival {
		unclaimed = append(unclaimed, "PDF/A")
	}
	if !s.claims.Tagged {
		unclaimed = append(unclaimed, "PDF/UA")
	}
	switch standards := strings.Join(unclaimed, " or "); {
	case standards == "":
	case s.base == nil || len(s.after) > 0:
		warn("The sealed file does not claim %s, because copied pages cannot promise that.", standards)
	default:
		warn("The sealed file does not claim %s, because it can meet only the standards that files[%d] does.", standards, s.base.index)
	}
}
