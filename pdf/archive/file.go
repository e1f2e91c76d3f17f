// Package archive puts pages together into a file that is both PDF/A-3a and PDF/UA-1, as far as submitted pages allow.
package archive

import (
	"crypto/sha256"
	"slices"
	"time"

	"vidimus/internal/pdffile"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

// File is a PDF in the making. It may be used again after Finish, and then allocates next to nothing.
type File struct {
	Tags tag.Tree

	width, height float64
	objects       pdffile.Writer
	pageTree      pdffile.Ref
	pages         []Page
	buffers       [][]byte // for pages' content, not in use
	images        []pdffile.Ref
	bookmarks     []bookmark
	taken         [partCount]int // bytes
	scratch       []byte
	submittedState
}

// Page is what has been put on one page.
type Page struct {
	Content []byte // tagged operators that are not written yet
	Turned  bool   // to landscape

	ref            pdffile.Ref
	structParents  int
	streams, links []pdffile.Ref
}

// Description is what a file says of itself.
type Description struct {
	ID          string
	Title       string
	Language    string
	RightToLeft bool
	At          time.Time
	Attachments []Attachment
}

// Start begins a file of pages that size at the end of dst.
func (f *File) Start(dst []byte, width, height float64) {
	f.reset(width, height)
	f.objects.Start(dst)
	f.pageTree = f.objects.Reserve(1)
	f.Tags.Start(&f.objects)
}

func (f *File) reset(width, height float64) {
	clear(f.bookmarks)
	f.width, f.height = width, height
	f.pages, f.images, f.bookmarks = f.pages[:0], f.images[:0], f.bookmarks[:0]
	f.taken, f.submittedState = [partCount]int{}, submittedState{}
}

// Expect makes room for a file of about that many bytes and elements of structure.
func (f *File) Expect(bytes, elements int) {
	f.objects.Expect(min(bytes, MaxBytes), min(elements, maxObjects))
}

// AddPage begins the next page, which is good until another is added.
func (f *File) AddPage() *Page {
	f.pages = slices.Grow(f.pages, 1)[:len(f.pages)+1]
	page := &f.pages[len(f.pages)-1]
	*page = Page{streams: page.streams[:0], links: page.links[:0]}
	if len(f.reserved) > 0 {
		page.ref, f.reserved = f.reserved[0], f.reserved[1:]
	} else {
		page.ref = f.objects.Reserve(1)
	}
	page.structParents = f.Tags.NewPage(page.ref)
	if last := len(f.buffers) - 1; last >= 0 {
		page.Content, f.buffers = f.buffers[last], f.buffers[:last]
	}
	return page
}

// Pages returns the number of pages that were added so far.
func (f *File) Pages() int { return len(f.pages) }

// Page returns a page by its index, which is good until another is added.
func (f *File) Page(index int) *Page { return &f.pages[index] }

var artworkStart, artworkEnd = []byte("/Artifact BMC q\n"), []byte("Q EMC\n")

// WriteContent compresses the content of the latest pages, one for each artwork, which lies under it.
// Whatever is put on them afterwards goes into a stream of its own.
func (f *File) WriteContent(artwork [][]byte) {
	pages := f.pages[len(f.pages)-len(artwork):]
	for i := range pages {
		f.writeContent(&pages[i], artworkStart, artwork[i], artworkEnd, pages[i].Content)
		f.buffers, pages[i].Content = append(f.buffers, pages[i].Content[:0]), nil
	}
}

func (f *File) writeContent(page *Page, parts ...[]byte) {
	page.streams = append(page.streams, f.objects.New())
	f.objects.Raw("<<").EndCompressed(parts...)
}

// Finish writes all that is left and returns dst with the file.
func (f *File) Finish(about Description, text *typeset.Session) ([]byte, error) {
	defer func() { f.submittedState = submittedState{} }() // an idle File keeps no submitted one alive
	w := &f.objects
	structure := f.Tags.Finish()
	f.writePages(f.writeResources(text))
	outline := f.writeOutline()
	digest := sha256.Sum256(about.At.UTC().AppendFormat(append(f.scratch[:0], about.ID...), time.RFC3339Nano))
	id := [16]byte(digest[:16])
	if f.base != nil {
		return f.finishContinued(about, structure, outline, id)
	}
	xmp, info := f.writeMetadata(about)
	intents, shared := f.writeOutputIntents(), f.sharedEntries()
	names, associated := f.writeAttachments(about.Attachments, about.At)
	if err := f.CheckSize(); err != nil {
		return nil, err
	}

	catalog := w.New()
	w.Raw("<</Type/Catalog/Pages ").Ref(f.pageTree).Raw("/StructTreeRoot ").Ref(structure)
	if !f.copied {
		w.Raw("/MarkInfo<</Marked true>>")
	}
	for _, entry := range shared {
		w.Raw("/").Raw(entry.Key).Raw(" ").Bytes(entry.Value)
	}
	w.Raw("/Outlines ").Ref(outline).Raw("/Names ").Ref(names).Raw("/AF ").Ref(associated)
	w.Raw("/Metadata ").Ref(xmp).Bytes(intents).Raw("/Lang").Text(about.Language)
	w.Raw("/ViewerPreferences<</DisplayDocTitle true")
	if about.RightToLeft {
		w.Raw("/Direction/R2L")
	}
	w.Raw(">>>>").End()
	return w.Finish(catalog, info, id), nil
}

// writePages leaves the page tree and the first page out of the object streams, like the catalog: sealing reads them.
func (f *File) writePages(resources pdffile.Ref) {
	w := &f.objects
	w.Begin(f.pageTree).Raw("<</Type/Pages/Count ").Int(f.frontPages + len(f.pages)).Raw("/Kids[")
	for _, node := range f.front {
		w.Ref(node).Raw(" ")
	}
	for i := range f.pages {
		w.Ref(f.pages[i].ref).Raw(" ")
	}
	w.Raw("]>>").End()

	for i := range f.pages {
		page := &f.pages[i]
		width, height := f.width, f.height
		if page.Turned {
			width, height = height, width
		}
		if page.Content = f.appendWatermark(page.Content, width, height); len(page.Content) > 0 {
			f.writeContent(page, page.Content)
		}
		if i == 0 {
			w.Begin(page.ref)
		} else {
			w.BeginPacked(page.ref)
		}
		w.Raw("<</Type/Page/Parent ").Ref(f.pageTree).Raw("/MediaBox[0 0 ").Numbers(width, height).Raw("]/Resources ").Ref(resources)
		w.Raw("/Tabs/S/StructParents ").Int(page.structParents).Raw("/Contents").Refs(page.streams).Bytes(f.pageGroup)
		if len(page.links) > 0 {
			w.Raw("/Annots").Refs(page.links)
		}
		w.Raw(">>").End()
	}
}

// writeOutputIntents returns the catalog's entry. Pages that open the file keep their own intent or their lack of one,
// since viewers convert colours by it.
func (f *File) writeOutputIntents() []byte {
	if f.frontPages > 0 {
		return f.outputIntents
	}
	w, profile := &f.objects, f.writeProfile()
	intents := w.NewPacked()
	w.Raw("[<</Type/OutputIntent/S/GTS_PDFA1/OutputConditionIdentifier(sRGB IEC61966-2.1)/DestOutputProfile ").Ref(profile).Raw(">>]").End()
	return intents.Append([]byte("/OutputIntents "))
}

func (f *File) writeProfile() pdffile.Ref {
	profile := f.objects.New()
	f.objects.Raw("<</N 3/Filter/FlateDecode").EndStream(deflatedProfile())
	return profile
}
