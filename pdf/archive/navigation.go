package archive

import (
	"net/url"

	"vidimus/internal/pdffile"
	"vidimus/pdf/tag"
)

const maxBookmarkLength = 120

type bookmark struct {
	title string
	page  pdffile.Ref
	top   float64
}

// Bookmark adds an entry to the outline that leads to a height on the current page.
func (f *File) Bookmark(title string, top float64) {
	f.bookmarks = append(f.bookmarks, bookmark{pdffile.Clip(title, maxBookmarkLength), f.pages[len(f.pages)-1].ref, top})
}

// Link makes a box of the current page lead to address. Acrobat calls a seal invalid if an annotation is a direct object.
func (f *File) Link(owner tag.Element, address string, box tag.Box) {
	if parsed, err := url.Parse(address); err == nil {
		address = parsed.String() // in ASCII, as a URI action must be
	}
	w := &f.objects
	link := w.NewPacked()
	w.Raw("<</Type/Annot/Subtype/Link/F 4/Border[0 0 0]/Rect[").Numbers(box.Left, box.Bottom, box.Right, box.Top)
	w.Raw("]/StructParent ").Int(f.Tags.Annotate(owner, link)).Raw("/Contents").Text(address).Raw("/A<</S/URI/URI").Text(address).Raw(">>>>").End()
	page := f.Page(len(f.pages) - 1)
	page.links = append(page.links, link)
}

func (f *File) writeOutline() pdffile.Ref {
	w := &f.objects
	outline := w.Reserve(1 + len(f.bookmarks))
	first, last := outline+1, outline+pdffile.Ref(len(f.bookmarks))
	w.BeginPacked(outline).Raw("<</Type/Outlines")
	if len(f.bookmarks) > 0 {
		w.Raw("/First ").Ref(first).Raw("/Last ").Ref(last).Raw("/Count ").Int(len(f.bookmarks))
	}
	w.Raw(">>").End()
	for i, b := range f.bookmarks {
		ref := first + pdffile.Ref(i)
		w.BeginPacked(ref).Raw("<</Title").Text(b.title).Raw("/Parent ").Ref(outline)
		if ref > first {
			w.Raw("/Prev ").Ref(ref - 1)
		}
		if ref < last {
			w.Raw("/Next ").Ref(ref + 1)
		}
		w.Raw("/Dest[").Ref(b.page).Raw("/XYZ null ").Numbers(b.top).Raw("null]>>").End()
	}
	return outline
}
