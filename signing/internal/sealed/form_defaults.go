package sealed

import (
	"regexp"
	"slices"
	"sync"

	"vidimus/internal/pdffile"
)

const maxTreeDepth = 64

// plainAppearance sets a font and a grey, and draws nothing.
var plainAppearance = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*/\w+ [\d.]+ Tf [\d.]+ g\s*$`) })

// keepsFormDefaults reports whether a form's default appearance and resources (ISO 32000-1, 12.7.2) are as they were sealed.
// PDFBox adds them to any form that lacks them. That passes if they only name fonts, and nothing is drawn with them.
func keepsFormDefaults(was, is, pages pdffile.Value) bool {
	sameAppearance, sameResources := pdffile.Equal(was.Entry("DA"), is.Entry("DA")), pdffile.Equal(was.Entry("DR"), is.Entry("DR"))
	if sameAppearance && sameResources {
		return true
	}
	return (sameAppearance || was.Entry("DA").Kind == pdffile.Null && plainAppearance().Match(is.Get("DA").Bytes())) &&
		(sameResources || was.Entry("DR").Kind == pdffile.Null && onlyNamesFonts(is.Get("DR"))) &&
		is.Entry("XFA").Kind == pdffile.Null && !usesFormDefaults(is.Get("Fields").Items(), 0) && !usesFormDefaults([]pdffile.Value{pages}, 0)
}

func onlyNamesFonts(resources pdffile.Value) bool {
	fonts := resources.Get("Font")
	for _, font := range fonts.Entries() {
		if font = font.Resolve(); !pdffile.EqualBut(font, pdffile.Value{}, "Type", "Subtype", "BaseFont", "Encoding", "Name") {
			return false
		}
		for _, value := range font.Entries() {
			if value.Kind != pdffile.Name {
				return false
			}
		}
	}
	return fonts.Kind == pdffile.Dict && pdffile.EqualBut(resources, pdffile.Value{}, "Font")
}

// usesFormDefaults looks through a tree of fields or of pages for a field or an annotation whose text a viewer may draw itself.
func usesFormDefaults(nodes []pdffile.Value, depth int) bool {
	return slices.ContainsFunc(nodes, func(node pdffile.Value) bool {
		node = node.Resolve()
		if kind := node.Get("Subtype"); kind.Is("Widget") || kind.Is("FreeText") || kind.Is("Redact") || node.Entry("FT").Kind != pdffile.Null {
			return !isInvisibleSignature(node)
		}
		return depth > maxTreeDepth || usesFormDefaults(node.Get("Kids").Items(), depth+1) || usesFormDefaults(node.Get("Annots").Items(), depth+1)
	})
}
