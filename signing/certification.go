package signing

import (
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"vidimus/internal/pdffile"
)

// certify appends a certification signature like the model's, whose value is still to be filled in.
func (m *sealModel) certify(file *pdffile.File, at time.Time, provenance *Provenance, room int) (placeholder, error) {
	catalog := file.Catalog()
	page := firstPage(catalog)
	if page.Number == 0 || catalog.Entry("AcroForm").Kind != pdffile.Null || file.Size() <= max(page.Number, catalog.Number) {
		return placeholder{}, errors.Join(errors.New("the file is not an unsigned PDF with pages"), file.Err())
	}
	update := file.Update(hex.EncodedLen(room) + len(catalog.Raw) + updateSize)
	signature := update.New().Append(nil)
	update.Bytes(m.signature).Raw("/M").Date(at)
	if provenance != nil {
		provenance.Write(&update.Writer)
	}
	place := endSignature(update, room)
	field := update.Add(m.field.With(
		pdffile.Entry{Key: "V", Value: signature},
		pdffile.Entry{Key: "P", Value: pdffile.Ref(page.Number).Append(nil)},
		pdffile.Entry{Key: "TU", Value: []byte("(Seal)")}))
	update.Put(catalog.Number, catalog.With(
		declarePAdES(catalog),
		pdffile.Entry{Key: "Perms", Value: m.permissions.With(pdffile.Entry{Key: "DocMDP", Value: signature})},
		pdffile.Entry{Key: "AcroForm", Value: m.form.With(pdffile.Entry{Key: "Fields", Value: pdffile.Value{}.Appended(field)})}))
	return place.in(update.Finish(), len(file.Data))
}

// extensionLevel is what a PDF 1.7 file declares for PAdES (ETSI EN 319 142-1). Level 1 has validation data and
// document timestamps, and level 2 the CAdES signature too.
const extensionLevel = 2

func declarePAdES(catalog pdffile.Value) pdffile.Entry {
	esic := pdffile.Entry{Key: "ESIC", Value: fmt.Appendf(nil, "<</BaseVersion/1.7/ExtensionLevel %d>>", extensionLevel)}
	return pdffile.Entry{Key: "Extensions", Value: catalog.Get("Extensions").With(esic)}
}

func firstPage(catalog pdffile.Value) pdffile.Value {
	const maxTreeDepth = 32
	node := catalog.Get("Pages")
	for range maxTreeDepth {
		kids := node.Get("Kids").Items()
		if len(kids) == 0 {
			break
		}
		if node = kids[0].Resolve(); node.Get("Type").Is("Page") {
			return node
		}
	}
	return pdffile.Value{}
}
