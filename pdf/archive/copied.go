package archive

import (
	"fmt"

	"vidimus/internal/pdffile"
	"vidimus/pdf/submitted"
	"vidimus/pdf/tag"
)

// submittedState is what submitted PDFs add to a File.
type submittedState struct {
	base   *submitted.Document // that the file continues
	claims submitted.Claims    // of the base
	copied bool                // some pages were, so the file claims no standard

	front      []pdffile.Ref // the nodes of the page tree before our own pages
	frontPages int
	reserved   []pdffile.Ref // for the next pages

	pageLabels             []byte
	hasPageLabels          bool
	layers, hiddenLayers   []byte
	outputIntents          []byte
	colorSpaces, pageGroup []byte // entries of our resources and pages

	fonts  pdffile.Ref
	stamps []stamp
}

// FrontPages returns the number of submitted pages that come before those of Pages.
func (f *File) FrontPages() int { return f.frontPages }

// Fonts returns the resource dictionary of the fonts that the file's own text is set in.
func (f *File) Fonts() pdffile.Ref {
	if f.fonts == 0 {
		f.fonts = f.objects.Reserve(1)
	}
	return f.fonts
}

// Copy is a submitted PDF whose pages are being copied.
type Copy struct {
	*submitted.Copier
	file *File
	doc  *submitted.Document
}

func (f *File) beginCopy(doc *submitted.Document, title string, typesetter submitted.Typesetter, exhibit bool) Copy {
	c := Copy{doc.Copy(&f.objects, typesetter, exhibit), f, doc}
	all, hidden := c.Layers()
	f.copied, f.layers, f.hiddenLayers = true, append(f.layers, all...), append(f.hiddenLayers, hidden...)
	f.bookmarkFile(title, c.PageRef(0), c.Bookmarks())
	return c
}

// CopyBefore copies a file's pages at their own size. It comes before the first AddPage.
func (f *File) CopyBefore(doc *submitted.Document, title string, typesetter submitted.Typesetter) (Copy, error) {
	defer f.Measure(SubmittedPages)()
	w, c := &f.objects, f.beginCopy(doc, title, typesetter, false)
	if f.frontPages == 0 {
		f.outputIntents = c.OutputIntents()
	}
	labels := c.PageLabels(f.frontPages)
	if f.hasPageLabels = f.hasPageLabels || labels != nil; labels == nil {
		labels = appendPlainLabels(nil, f.frontPages)
	}
	f.pageLabels = append(f.pageLabels, labels...)

	for i := 0; i < len(doc.Pages) && !f.Full(); i++ {
		drawing, err := c.Drawing(i)
		if err != nil {
			return c, err
		}
		entries, annotations, page := c.PageEntries(i), c.Annotations(i, submitted.Matrix{}), c.PageRef(i)
		structParents := f.Tags.NewPage(page)
		content := tag.AppendEnd(append(f.Tags.AppendBegin(nil, f.Tags.Add(tag.Root, tag.Division)), "/Page Do "...))
		f.Tags.Flush()
		forms := drawing.Append([]byte("/Page "))
		content = f.appendStamps(content, &doc.Pages[i])
		for _, entry := range f.stampResources() {
			forms = fmt.Appendf(forms, "/%s %s", entry.Key, entry.Value)
		}
		stream := w.New()
		w.Raw("<<").EndStream(content)

		w.BeginPacked(page).Raw("<</Type/Page/Parent ").Ref(f.pageTree).Bytes(entries).Raw("/Resources<</XObject<<").Bytes(forms)
		w.Raw(">>>>/StructParents ").Int(structParents).Raw("/Contents ").Ref(stream)
		if len(annotations) > 0 {
			w.Raw("/Annots").Refs(annotations)
		}
		w.Raw(">>").End()
		f.front, f.frontPages = append(f.front, page), f.frontPages+1
	}
	return c, nil
}

// BeginExhibit makes the next pages that are added, one for each of the file's, those of an exhibit.
func (f *File) BeginExhibit(doc *submitted.Document, title string, typesetter submitted.Typesetter) Copy {
	c := f.beginCopy(doc, title, typesetter, true)
	for i := range doc.Pages {
		f.reserved = append(f.reserved, c.PageRef(i))
	}
	return c
}

// Exhibit lays a page on a box of the current page, and returns the operators that draw it there.
func (c Copy) Exhibit(index int, box tag.Box) ([]byte, error) {
	f, page := c.file, &c.doc.Pages[index]
	defer f.Measure(SubmittedPages)()
	drawing, err := c.Drawing(index)
	place := page.Onto(submitted.Box(box))
	current := f.Page(len(f.pages) - 1)
	f.images, current.links = append(f.images, drawing), append(current.links, c.Annotations(index, place)...)
	return fmt.Appendf(page.AppendClip(place.Append([]byte("q 0 g "))), "/I%d Do Q ", drawing), err
}

func (f *File) bookmarkFile(title string, firstPage pdffile.Ref, own []submitted.Bookmark) {
	f.bookmarks = append(f.bookmarks, bookmark{title: pdffile.Clip(title, maxBookmarkLength), target: fmt.Appendf(nil, "/Dest[%d 0 R/Fit]", firstPage)})
	for _, b := range own {
		f.bookmarks = append(f.bookmarks, bookmark{title: b.Title, depth: b.Depth + 1, target: b.Target})
	}
}

// appendPlainLabels labels the pages from an index on with their numbers in the file.
func appendPlainLabels(dst []byte, index int) []byte {
	return fmt.Appendf(dst, "%d<</S/D/St %d>>", index, index+1)
}

// sharedEntries returns the entries of the catalog to which several files may have added.
func (f *File) sharedEntries() (entries []pdffile.Entry) {
	if f.hasPageLabels {
		entries = append(entries, pdffile.Entry{Key: "PageLabels", Value: f.objects.NewPacked().Append(nil)})
		f.objects.Raw("<</Nums[").Bytes(appendPlainLabels(f.pageLabels, f.frontPages)).Raw("]>>").End()
	}
	if f.layers != nil { // the copied ones stay as they were when their file opened
		properties := f.baseCatalog().Get("OCProperties")
		config := properties.Get("D")
		states := []pdffile.Entry{{Key: "OFF", Value: config.Get("OFF").Appended(f.hiddenLayers)}, {Key: "Locked", Value: config.Get("Locked").Appended(f.layers)}}
		if config.Get("BaseState").Is("OFF") {
			states = append(states, pdffile.Entry{Key: "ON", Value: config.Get("ON").Appended(f.layers)})
		}
		entries = append(entries, pdffile.Entry{Key: "OCProperties", Value: f.objects.NewPacked().Append(nil)})
		f.objects.Bytes(properties.With(
			pdffile.Entry{Key: "OCGs", Value: properties.Get("OCGs").Appended(f.layers)}, pdffile.Entry{Key: "D", Value: config.With(states...)})).End()
	}
	return entries
}
