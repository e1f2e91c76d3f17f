package archive

import (
	"bytes"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"vidimus/internal/filename"
	"vidimus/internal/pdffile"
)

// Attachment is a file that travels inside the PDF.
type Attachment struct {
	Name        string // any text, until NameAttachments
	MediaType   string
	Description string
	Source      bool // the pages were made from it
	Content     []byte
}

// NameAttachments gives each attachment a safe name that no other has, nor one of the file that is continued.
func (f *File) NameAttachments(attachments []Attachment) {
	taken := filename.Set{}
	for pairs := f.baseAttachments(); len(pairs) > 0; pairs = pairs[2:] {
		for _, name := range []pdffile.Value{pairs[0].Resolve(), pairs[1].Resolve().Get("UF"), pairs[1].Resolve().Get("F")} {
			taken[strings.ToLower(name.Text())] = 1
		}
	}
	for i := range attachments {
		attachments[i].Name = taken.Add(attachments[i].Name)
	}
}

func (f *File) baseAttachments() []pdffile.Value {
	if f.base == nil {
		return nil
	}
	return f.base.Attachments
}

// writeAttachments returns the catalog's /Names and /AF. They stand apart because sealing copies the catalog.
func (f *File) writeAttachments(attachments []Attachment, at time.Time) (names, associated pdffile.Ref) {
	defer f.Measure(EmbeddedFiles)()
	type entry struct{ key, spec []byte }
	w, catalog := &f.objects, f.baseCatalog()
	entries, specs := make([]entry, len(attachments)), make([][]byte, len(attachments))
	for i, attachment := range attachments {
		specs[i] = f.writeAttachment(attachment, at).Append(nil)
		entries[i] = entry{pdffile.AppendText(nil, attachment.Name), specs[i]}
	}
	associated = w.NewPacked()
	w.Bytes(catalog.Get("AF").Appended(specs...)).End()

	for pairs := f.baseAttachments(); len(pairs) > 0; pairs = pairs[2:] {
		entries = append(entries, entry{pairs[0].Resolve().Bytes(), pairs[1].Raw})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return bytes.Compare(a.key, b.key) })
	tree := []byte("<</Names[")
	for _, e := range entries {
		tree = append(append(hex.AppendEncode(append(tree, '<'), e.key), '>'), e.spec...)
	}
	names = w.NewPacked()
	w.Bytes(catalog.Get("Names").With(pdffile.Entry{Key: "EmbeddedFiles", Value: append(tree, "]>>"...)})).End()
	return names, associated
}

func (f *File) writeAttachment(attachment Attachment, at time.Time) pdffile.Ref {
	w, name := &f.objects, attachment.Name
	content := w.New()
	w.Raw("<</Type/EmbeddedFile/Subtype/").Raw(subtype(attachment.MediaType))
	w.Raw("/Params<</Size ").Int(len(attachment.Content)).Raw("/ModDate").Date(at).Raw(">>")
	w.EndCompressed(attachment.Content)

	relationship := "/Supplement"
	if attachment.Source {
		relationship = "/Source"
	}
	spec := w.NewPacked()
	w.Raw("<</Type/Filespec/F").Text(name).Raw("/UF").Text(name).Raw("/Desc").Text(attachment.Description)
	w.Raw("/AFRelationship").Raw(relationship).Raw("/EF<</F ").Ref(content).Raw("/UF ").Ref(content).Raw(">>>>").End()
	return spec
}

var plainMediaType = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+.\w]+/[-+.\w]+$`) })

// subtype spells a media type as a name. Validators take neither parameters nor the rarer characters.
func subtype(mediaType string) string {
	const maxNameLength = 127
	essence, _, _ := strings.Cut(mediaType, ";")
	essence = strings.ToLower(strings.TrimSpace(essence))
	if len(essence) > maxNameLength || !plainMediaType().MatchString(essence) {
		essence = "application/octet-stream"
	}
	return strings.Replace(essence, "/", "#2F", 1)
}
