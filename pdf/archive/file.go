// Package archive puts pages together into a file that is both PDF/A-3a and PDF/UA-1.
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
	pages         []Page
	images        []pdffile.Ref
	bookmarks     []bookmark
	unwritten     int // the plain size of the pages and attachments still to be written
	scratch       []byte
}

// Page is what has been put on one page.
type Page struct {
	Content []byte // tagged operators, drawn over the artwork
	links   []pdffile.Ref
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
	clear(f.bookmarks)
	f.width, f.height = width, height
	f.pages, f.images, f.bookmarks = f.pages[:0], f.images[:0], f.bookmarks[:0]
	f.Tags.Reset()
	f.objects.Start(dst)
}

// AddPage begins the next page, which is good until another is added.
func (f *File) AddPage() *Page {
	f.Tags.NewPage()
	count := len(f.pages)
	f.pages = slices.Grow(f.pages, 1)[:count+1]
	page := &f.pages[count]
	page.Content, page.links = page.Content[:0], page.links[:0]
	if count > 0 {
		page.Content = slices.Grow(page.Content, len(f.pages[count-1].Content)*9/8) // pages tend to be alike
	}
	return page
}

// Pages returns the number of pages so far.
func (f *File) Pages() int { return len(f.pages) }

// Page returns a page by its index, which is good until another is added.
func (f *File) Page(index int) *Page { return &f.pages[index] }

// Finish writes all that is left and returns dst with the file. There is artwork for each page.
func (f *File) Finish(about Description, artwork [][]byte, text *typeset.Session) ([]byte, error) {
	w := &f.objects
	f.expectStreams(artwork, about.Attachments)
	w.Grow(f.Tags.Size() + f.unwritten/3)
	resources := f.writeResources(text)
	pageTree := w.Reserve(1 + len(f.pages))
	structure := f.Tags.Write(w, pageTree+1)
	outline := f.writeOutline(pageTree + 1)
	xmp, info := f.writeMetadata(about)
	intents := f.writeOutputIntents()
	names, associated := f.writeAttachments(about.Attachments, about.At)
	f.writePages(pageTree, resources, artwork)

	catalog := w.New()
	w.Raw("<</Type/Catalog/Pages ").Ref(pageTree).Raw("/StructTreeRoot ").Ref(structure).Raw("/MarkInfo<</Marked true>>")
	w.Raw("/Outlines ").Ref(outline).Raw("/Names ").Ref(names).Raw("/AF ").Ref(associated)
	w.Raw("/Metadata ").Ref(xmp).Raw("/OutputIntents ").Ref(intents).Raw("/Lang").Text(about.Language)
	w.Raw("/ViewerPreferences<</DisplayDocTitle true")
	if about.RightToLeft {
		w.Raw("/Direction/R2L")
	}
	w.Raw(">>>>").End()

	id := sha256.Sum256(about.At.UTC().AppendFormat(append(f.scratch[:0], about.ID...), time.RFC3339Nano))
	if w.Next() > maxObjects {
		return nil, &TooLargeError{Bytes: w.Size(), Pages: len(f.pages), TooManyObjects: true, Largest: "tables"}
	}
	return w.Finish(catalog, info, [16]byte(id[:16])), nil
}

const artworkStart, artworkEnd = "/Artifact BMC q\n", "Q EMC\n"

// writePages writes the page tree, and the pages as the objects that follow it.
func (f *File) writePages(tree, resources pdffile.Ref, artwork [][]byte) {
	w := &f.objects
	w.Begin(tree).Raw("<</Type/Pages/Count ").Int(len(f.pages)).Raw("/Kids[")
	for i := range f.pages {
		w.Ref(tree + 1 + pdffile.Ref(i)).Raw(" ")
	}
	w.Raw("]>>").End()

	for turn := range f.pages {
		i := (turn + 1) % len(f.pages) // the first page repeats itself least, so it is the last to be compressed
		page := &f.pages[i]
		f.scratch = append(append(f.scratch[:0], artworkStart...), artwork[i]...)
		f.scratch = append(append(f.scratch, artworkEnd...), page.Content...)
		content := w.New()
		w.Raw("<<")
		f.endStream(f.scratch)
		f.unwritten -= pageOverhead

		w.Begin(tree+1+pdffile.Ref(i)).Raw("<</Type/Page/Parent ").Ref(tree).Raw("/MediaBox[0 0 ").Numbers(f.width, f.height)
		w.Raw("]/Resources ").Ref(resources).Raw("/Contents ").Ref(content).Raw("/Tabs/S/StructParents ").Int(f.Tags.PageKey(i))
		if len(page.links) > 0 {
			w.Raw("/Annots[")
			for _, link := range page.links {
				w.Ref(link).Raw(" ")
			}
			w.Raw("]")
		}
		w.Raw(">>").End()
	}
}

func (f *File) writeOutputIntents() pdffile.Ref {
	w := &f.objects
	profile := w.New()
	w.Raw("<</N 3/Filter/FlateDecode").EndStream(deflatedProfile())
	intents := w.New()
	w.Raw("[<</Type/OutputIntent/S/GTS_PDFA1/OutputConditionIdentifier(sRGB IEC61966-2.1)/DestOutputProfile ").Ref(profile).Raw(">>]").End()
	return intents
}
