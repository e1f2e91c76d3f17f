package archive

import (
	"bytes"
	"fmt"

	"vidimus/internal/pdffile"
	"vidimus/pdf/submitted"
	"vidimus/pdf/tag"
)

// StartAfter is Start for a file that begins with all the bytes of a submitted one, which has no Obstacle. That file
// keeps its pages, description and attachments, and makes these claims. About room more bytes are expected.
func (f *File) StartAfter(dst []byte, base *submitted.Document, claims submitted.Claims, language string, width, height float64, room int) {
	f.reset(width, height)
	w, catalog := &f.objects, base.File.Catalog()
	w.Continue(dst, base.File, room)
	f.taken[SubmittedPages] = w.Size()
	f.base, f.claims, f.pageTree = base, claims, w.Reserve(1)
	f.Tags.Join(w, tag.Existing{Root: catalog.Get("StructTreeRoot"), Parents: base.StructParents, NextKey: base.NextStructParent}, language)

	// Its pages stand beside ours under a new root, so that ours inherit nothing from them.
	root := catalog.Get("Pages")
	w.Begin(pdffile.Ref(root.Number)).Bytes(root.With(pdffile.Entry{Key: "Parent", Value: f.pageTree.Append(nil)})).End()
	f.front, f.frontPages = []pdffile.Ref{pdffile.Ref(root.Number)}, len(base.Pages)
	for pairs := base.PageLabels; len(pairs) > 0; pairs = pairs[2:] {
		if pairs[0].Int() < f.frontPages {
			f.pageLabels, f.hasPageLabels = fmt.Appendf(f.pageLabels, "%s %s ", pairs[0].Raw, pairs[1].Raw), true
		}
	}
	if claims.Archival { // whose output intent may be of another kind than our colours, or missing
		rgb := fmt.Appendf(nil, "[/ICCBased %d 0 R]", f.writeProfile())
		f.colorSpaces = fmt.Appendf(nil, "/ColorSpace<</DefaultRGB%s/DefaultGray[/CalGray<</WhitePoint[.9505 1 1.089]/Gamma 2.2>>]>>", rgb)
		f.pageGroup = fmt.Appendf(nil, "/Group<</S/Transparency/CS%s>>", rgb)
	}
}

// ShowBase bookmarks the pages of the file that StartAfter continues, and gives each the stamps.
func (f *File) ShowBase(title string) {
	f.bookmarkFile(title, pdffile.Ref(f.base.Pages[0].Dict.Number), nil)
	if len(f.stamps) == 0 {
		return
	}
	w, stamps := &f.objects, f.stampResources()
	// What pages share is written once.
	type extension struct {
		dict *byte
		key  string
	}
	streams, dictionaries := map[string][]byte{}, map[extension][]byte{}
	stream := func(content []byte) []byte {
		if streams[string(content)] == nil {
			streams[string(content)] = w.New().Append(nil)
			w.Raw("<<").EndStream(content)
		}
		return streams[string(content)]
	}
	extended := func(dict pdffile.Value, entries ...pdffile.Entry) []byte {
		id := extension{dict.Identity(), entries[0].Key}
		if dictionaries[id] == nil {
			dictionaries[id] = w.NewPacked().Append(nil)
			w.Bytes(dict.With(entries...)).End()
		}
		return dictionaries[id]
	}
	for i := 0; i < len(f.base.Pages) && !f.Full(); i++ {
		page := &f.base.Pages[i]
		contents := append([]byte{'['}, stream([]byte("q\n"))...)
		for _, content := range page.Contents {
			contents = pdffile.Ref(content.Number).Append(append(contents, ' '))
		}
		closing := f.appendStamps(bytes.Repeat([]byte("\nQ"), 1+page.OpenSaves()), page)
		contents = append(append(append(contents, ' '), stream(closing)...), ']')

		resources := extended(page.Resources, pdffile.Entry{Key: "XObject", Value: extended(page.Resources.Get("XObject"), stamps...)})
		w.Begin(pdffile.Ref(page.Dict.Number))
		w.Bytes(page.Dict.With(pdffile.Entry{Key: "Contents", Value: contents}, pdffile.Entry{Key: "Resources", Value: resources})).End()
	}
}

// finishContinued adds what is ours to the submitted file's catalog.
func (f *File) finishContinued(about Description, structure, outline pdffile.Ref, id [16]byte) ([]byte, error) {
	w, file := &f.objects, f.base.File
	catalog := file.Catalog()
	names, associated := f.writeAttachments(about.Attachments, about.At)
	entries := append(f.sharedEntries(),
		pdffile.Entry{Key: "Pages", Value: f.pageTree.Append(nil)},
		pdffile.Entry{Key: "StructTreeRoot", Value: structure.Append(nil)},
		pdffile.Entry{Key: "Outlines", Value: outline.Append(nil)},
		pdffile.Entry{Key: "Names", Value: names.Append(nil)},
		pdffile.Entry{Key: "AF", Value: associated.Append(nil)},
		pdffile.Entry{Key: "AcroForm"}) // which has no fields, and makes way for the seal's
	const ours = "1.7"
	if header := file.Data[len("%PDF-"):][:len(ours)]; max(string(header), catalog.Get("Version").Name()) < ours {
		entries = append(entries, pdffile.Entry{Key: "Version", Value: []byte("/" + ours)})
	}
	if f.claims.Metadata != nil {
		entries = append(entries, pdffile.Entry{Key: "Metadata", Value: w.New().Append(nil)})
		w.Raw("<</Type/Metadata/Subtype/XML").EndStream(f.claims.Metadata)
	}
	if info := file.Trailer.Get("Info").Number; f.claims.Info != nil && info != 0 {
		w.BeginPacked(pdffile.Ref(info)).Bytes(f.claims.Info).End()
	}
	if err := f.CheckSize(); err != nil {
		return nil, err
	}
	w.Begin(pdffile.Ref(catalog.Number)).Bytes(catalog.With(entries...)).End()
	return w.FinishContinued(file, id), nil
}

// baseCatalog returns the catalog of the file that is continued, or null.
func (f *File) baseCatalog() pdffile.Value {
	if f.base == nil {
		return pdffile.Value{}
	}
	return f.base.File.Catalog()
}
