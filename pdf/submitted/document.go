// Package submitted reads a user's PDF, and decides how its pages get into a sealed file.
//
// A file that is sound and static is appended to, so that its bytes begin the result. Of any other, the pages are
// copied as they look, without anything that could run or change.
package submitted

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"vidimus/internal/pdffile"
)

// The limits on a file, besides those of package pdffile.
const (
	MaxPages = 10_000
	// maxPageParts counts the content streams and annotations of all pages. Pages can share them, so the limit on
	// objects does not bound them.
	maxPageParts = 200_000
)

// Info is what a request needs to know of a file.
type Info struct {
	Pages  int
	Signed bool
	Work   int // as in [pdffile.File.Work]; it is known of a refused file too
}

// Document is a file that was read. It is not safe for concurrent use.
type Document struct {
	File   *pdffile.File
	Pages  []Page
	Signed bool
	// Obstacle says why the file cannot be appended to, as in "is signed". It is empty if it can.
	Obstacle string

	// What an update must add to. The lists are keys and values in turn.
	Attachments, PageLabels, StructParents []pdffile.Value
	NextStructParent                       int
	LastBookmark                           pdffile.Value // of the top level

	found        findings
	bookmarks    []bookmark
	destinations []pdffile.Value
	pageParts    int
	fonts        map[*byte]*fieldFont
	shownFields  map[*byte]bool // the widgets that viewers show, and the fields above them
}

// Inspect accepts a file whose pages can be shown, before or after the evidence. Its error continues a sentence about
// the file, as in "needs a password; …".
func Inspect(content []byte) (Info, error) {
	d, err := open(content)
	for i := 0; i < len(d.Pages) && err == nil; i++ {
		_, err = d.contentToCopy(&d.Pages[i])
	}
	if err != nil {
		return Info{Work: d.File.Work()}, explain(err)
	}
	return Info{Pages: len(d.Pages), Signed: d.Signed, Work: d.File.Work()}, nil
}

// Open reads all of a file but the content of its pages. Its error is like that of Inspect.
func Open(content []byte) (*Document, error) {
	d, err := open(content)
	if err != nil {
		return nil, explain(err)
	}
	return d, nil
}

func open(content []byte) (d *Document, err error) {
	d = &Document{fonts: map[*byte]*fieldFont{}, shownFields: map[*byte]bool{}}
	if d.File, err = pdffile.OpenLenient(content); err != nil {
		return d, err
	}
	err = d.read()
	d.File.Unbound()
	return d, cmp.Or(d.File.Err(), err)
}

func (d *Document) read() error {
	catalog := d.File.Catalog()
	form := catalog.Get("AcroForm")
	if form.Get("XFA").Kind != pdffile.Null && (catalog.Get("NeedsRendering").IsTrue() || len(form.Get("Fields").Items()) == 0) {
		return refusal("is a dynamic XFA form, whose pages only some viewers can draw; print it to a PDF, and send that")
	}
	if err := d.readPages(); err != nil {
		return err
	}
	d.readNavigation()
	d.readTrees()
	d.survey()
	if data := d.File.Data; d.found.dangling && bytes.LastIndex(data, []byte("%%EOF")) < bytes.LastIndex(data, []byte("endobj")) {
		return pdffile.ErrCutShort
	}
	d.Signed, d.Obstacle = d.found.signature, d.obstacle()
	return nil
}

func (d *Document) readTrees() {
	catalog := d.File.Catalog()
	read := func(tree pdffile.Value, key string) []pdffile.Value {
		pairs, sound := tree.Tree(key)
		d.found.unsound = d.found.unsound || !sound
		return pairs
	}
	d.Attachments = read(catalog.Get("Names").Get("EmbeddedFiles"), "Names")
	d.destinations = read(catalog.Get("Names").Get("Dests"), "Names")
	d.PageLabels = read(catalog.Get("PageLabels"), "Nums")
	d.StructParents = read(catalog.Get("StructTreeRoot").Get("ParentTree"), "Nums")
	for i := 0; i < len(d.StructParents); i += 2 {
		d.NextStructParent = max(d.NextStructParent, d.StructParents[i].Resolve().Int()+1)
	}
	for i := 0; i < len(d.Attachments); i += 2 {
		spec := d.Attachments[i+1].Resolve()
		d.found.noteAttachment(d.Attachments[i].Resolve(), spec.Get("F"), spec.Get("UF"))
	}
}

// refusal is an error that already continues a sentence about the file.
type refusal string

func (r refusal) Error() string { return string(r) }

func explain(err error) error {
	_, explained := errors.AsType[refusal](err)
	switch {
	case explained, errors.Is(err, pdffile.ErrLimit):
		return err
	case errors.Is(err, pdffile.ErrNotPDF):
		return refusal("is not a PDF")
	case errors.Is(err, pdffile.ErrPassword):
		return refusal("needs a password; send a copy that opens without one")
	case errors.Is(err, pdffile.ErrCutShort):
		return refusal("is cut short; send the whole file")
	}
	return fmt.Errorf("is too damaged to be read: %w", err)
}
