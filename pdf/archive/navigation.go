package archive

import (
	"net/url"

	"vidimus/internal/pdffile"
	"vidimus/pdf/tag"
)

const maxBookmarkLength = 120

type bookmark struct {
	title string
	depth int
	// It leads to a height on one of our pages, or else has its target spelled out.
	page   pdffile.Ref
	top    float64
	target []byte

	previous, next, parent, first, last pdffile.Ref
	children                            int
}

// Bookmark adds an entry to the outline that leads to a height on the current page.
func (f *File) Bookmark(title string, top float64) {
	f.bookmarks = append(f.bookmarks, bookmark{title: pdffile.Clip(title, maxBookmarkLength), page: f.pages[len(f.pages)-1].ref, top: top})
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

// writeOutline writes the bookmarks, after those of the file that is continued. Those with children are closed.
func (f *File) writeOutline() pdffile.Ref {
	w, existing := &f.objects, f.baseCatalog().Get("Outlines")
	outline, first := pdffile.Ref(existing.Number), w.Reserve(len(f.bookmarks))
	if outline == 0 {
		outline = w.Reserve(1)
	}
	root := f.linkBookmarks(outline, first)
	if f.base != nil && f.base.LastBookmark.Kind != pdffile.Null {
		last := f.base.LastBookmark
		w.BeginPacked(pdffile.Ref(last.Number)).Bytes(last.With(pdffile.Entry{Key: "Next", Value: first.Append(nil)})).End()
		f.bookmarks[0].previous, root.first = pdffile.Ref(last.Number), pdffile.Ref(existing.Get("First").Number)
		root.children += max(0, existing.Get("Count").Int())
	}
	var entries []pdffile.Entry
	if root.children > 0 {
		entries = []pdffile.Entry{{Key: "First", Value: root.first.Append(nil)}, {Key: "Last", Value: root.last.Append(nil)}, {Key: "Count", Value: pdffile.AppendInt(nil, root.children)}}
	}
	w.BeginPacked(outline).Bytes(existing.With(entries...)).End()
	for i := range f.bookmarks {
		b := &f.bookmarks[i]
		w.BeginPacked(first + pdffile.Ref(i)).Raw("<</Title").Text(b.title).Raw("/Parent ").Ref(b.parent)
		if b.previous != 0 {
			w.Raw("/Prev ").Ref(b.previous)
		}
		if b.next != 0 {
			w.Raw("/Next ").Ref(b.next)
		}
		if b.children > 0 {
			w.Raw("/First ").Ref(b.first).Raw("/Last ").Ref(b.last).Raw("/Count ").Int(-b.children)
		}
		if b.page != 0 {
			w.Raw("/Dest[").Ref(b.page).Raw("/XYZ null ").Numbers(b.top).Raw("null]")
		}
		w.Bytes(b.target).Raw(">>").End()
	}
	return outline
}

// linkBookmarks makes a tree of the bookmarks by their depths, and returns its root. They are numbered from first on.
func (f *File) linkBookmarks(outline, first pdffile.Ref) (root bookmark) {
	ancestors := make([]pdffile.Ref, 0, 8)
	for i := range f.bookmarks {
		b, ref, parent := &f.bookmarks[i], first+pdffile.Ref(i), &root
		if b.parent = outline; b.depth > 0 {
			b.parent = ancestors[b.depth-1]
			parent = &f.bookmarks[b.parent-first]
		}
		if b.previous = parent.last; b.previous == 0 {
			parent.first = ref
		} else {
			f.bookmarks[b.previous-first].next = ref
		}
		parent.last, parent.children, ancestors = ref, parent.children+1, append(ancestors[:b.depth], ref)
	}
	return root
}
