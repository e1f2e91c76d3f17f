package archive

import (
	"bytes"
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
	Name        string // any text; see package filename
	MediaType   string
	Description string
	Source      bool // the pages were made from it
	Content     []byte
}

// writeAttachments returns the catalog's /Names and /AF. They stand apart because sealing copies the catalog.
func (f *File) writeAttachments(attachments []Attachment, at time.Time) (names, associated pdffile.Ref) {
	defer f.Measure(EmbeddedFiles)()
	type entry struct {
		name string
		key  []byte
		spec pdffile.Ref
	}
	w := &f.objects
	entries := make([]entry, len(attachments))
	taken := filename.Set{}
	for i, attachment := range attachments {
		name := taken.Add(attachment.Name)
		entries[i] = entry{name, pdffile.AppendText(nil, name), f.writeAttachment(name, attachment, at)}
	}

	associated = w.NewPacked()
	w.Raw("[")
	for _, e := range entries {
		w.Ref(e.spec).Raw(" ")
	}
	w.Raw("]").End()

	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.key, b.key) })
	names = w.NewPacked()
	w.Raw("<</EmbeddedFiles<</Names[")
	for _, e := range entries {
		w.Text(e.name).Ref(e.spec)
	}
	w.Raw("]>>>>").End()
	return names, associated
}

func (f *File) writeAttachment(name string, attachment Attachment, at time.Time) pdffile.Ref {
	w := &f.objects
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
