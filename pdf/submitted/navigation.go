package submitted

import (
	"slices"

	"vidimus/internal/pdffile"
)

type bookmark struct {
	dict  pdffile.Value
	depth int
}

// Bookmark is an entry of a copied outline.
type Bookmark struct {
	Title  string
	Depth  int    // 0 at the top, and at most one more than the one before
	Target []byte // its /Dest or /A, or nothing
}

func (d *Document) readNavigation() {
	seen := map[*byte]bool{}
	for pending := []bookmark{{dict: d.File.Catalog().Get("Outlines").Get("First")}}; len(pending) > 0; {
		b := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; b.dict.Kind != pdffile.Dict {
			continue
		}
		if seen[b.dict.Identity()] {
			d.found.unsound = true
			continue
		}
		if seen[b.dict.Identity()] = true; b.depth == 0 {
			d.LastBookmark = b.dict
		}
		d.bookmarks = append(d.bookmarks, b)
		pending = append(pending, bookmark{b.dict.Get("Next"), b.depth}, bookmark{b.dict.Get("First"), b.depth + 1})
	}
}

// Bookmarks returns the file's outline, leading to the copied pages.
func (c *Copier) Bookmarks() []Bookmark {
	const maxTitleLength = 1000
	var copied []Bookmark
	for _, b := range c.doc.bookmarks {
		title, target := b.dict.Get("Title"), c.appendTarget(nil, b.dict)
		if c.overflows(len(title.Raw) + len(target)) {
			break
		}
		copied = append(copied, Bookmark{pdffile.Clip(title.Text(), maxTitleLength), b.depth, target})
	}
	return copied
}

// appendTarget appends where a link or a bookmark leads, if that is one of the file's pages or a safe address.
func (c *Copier) appendTarget(dst []byte, dict pdffile.Value) []byte {
	action, destination := dict.Get("A"), dict.Get("Dest")
	switch kind, address := action.Get("S"), action.Get("URI"); {
	case c.overflows(len(action.Raw) + len(address.Raw)):
		return dst
	case kind.Is("URI") && address.Kind == pdffile.String && isSafeAddress(address.Text()):
		return append(append(append(dst, "/A<</S/URI/URI"...), address.Raw...), ">>"...)
	case kind.Is("GoTo"):
		destination = action.Get("D")
	}
	c.overflows(len(destination.Raw))
	if destination.Kind == pdffile.Name || destination.Kind == pdffile.String {
		destination = c.named[destination.Name()+string(destination.Bytes())].Resolve()
	}
	if destination.Kind == pdffile.Dict && !c.overflows(len(destination.Raw)) {
		destination = destination.Get("D")
	}
	items := destination.Items()
	if len(items) == 0 {
		return dst
	}
	index, found := c.pageIndexes[items[0].Number]
	if items[0].Kind == pdffile.Keyword {
		index = items[0].Int()
		found = 0 <= index && index < len(c.doc.Pages)
	}
	if !found {
		return dst
	}
	dst = c.PageRef(index).Append(append(dst, "/Dest["...))
	const longestView = 5
	if view := items[1:]; !c.exhibit && len(view) > 0 && len(view) <= longestView && view[0].Kind == pdffile.Name {
		for _, item := range view {
			dst = c.objects.Append(append(dst, ' '), item)
		}
		return append(dst, ']')
	}
	return append(dst, "/Fit]"...)
}

func (c *Copier) indexDestinations() {
	c.named, c.pageIndexes = map[string]pdffile.Value{}, map[int]int{}
	for name, destination := range c.doc.File.Catalog().Get("Dests").Entries() {
		c.named[name] = destination
	}
	for pairs := c.doc.destinations; len(pairs) > 0; pairs = pairs[2:] {
		c.named[string(pairs[0].Bytes())] = pairs[1]
	}
	for index, page := range slices.Backward(c.doc.Pages) {
		c.pageIndexes[page.Dict.Number] = index
	}
	delete(c.pageIndexes, 0)
}

// PageLabels spells the entries of the file's number tree of labels, for pages that now begin at an index.
func (c *Copier) PageLabels(first int) (entries []byte) {
	last := -1
	for pairs := c.doc.PageLabels; len(pairs) > 0; pairs = pairs[2:] {
		if index := pairs[0].Int(); last < index && index < len(c.doc.Pages) && (last >= 0 || index == 0) {
			entries, last = append(pdffile.AppendInt(entries, first+index), "<<"...), index
			entries = append(c.objects.AppendChosen(entries, pairs[1].Resolve(), "S", "P", "St"), ">>"...)
			if c.overflows(len(pairs[1].Resolve().Raw)) {
				break
			}
		}
	}
	c.objects.Flush()
	return entries
}
