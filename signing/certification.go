package signing

import (
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"vidimus/signing/internal/pdffile"
	"vidimus/signing/internal/sealed"
)

// certification is the objects that pdfsign wrote for a seal. They depend on the identity and the second alone, so the
// seals of one second share them.
type certification struct {
	second                   int64
	signature                []byte // without its byte range and value
	field, form, permissions pdffile.Value
}

func (s *signer) certificationAt(at time.Time) (*certification, error) {
	if latest := s.latest.Load(); latest != nil && latest.second == at.Unix() {
		return latest, nil
	}
	// Without the issuers, pdfsign does not check the chain again. It gets no room, so as not to copy the placeholder about.
	catalog, err := runPDFSign(0, at, deferredKey{s.Key}, s.Chain[:1])
	if err != nil {
		return nil, fmt.Errorf("pdfsign: %w", err)
	}
	c := &certification{second: at.Unix(), form: catalog.Get("AcroForm"), permissions: catalog.Get("Perms")}
	c.signature = c.permissions.Get("DocMDP").With(pdffile.Entry{Key: "ByteRange"}, pdffile.Entry{Key: "Contents"},
		pdffile.Entry{Key: sealed.LevelKey, Value: []byte("/" + s.level)})
	c.field = c.form.Get("Fields").Items()[0].Resolve()
	s.latest.Store(c)
	return c, nil
}

// appendTo appends a certification signature whose value is still to be filled in.
func (c *certification) appendTo(file *pdffile.File, room int) (blank, error) {
	catalog := file.Catalog()
	page := firstPage(catalog)
	if page.Number == 0 || catalog.Entry("AcroForm").Kind != pdffile.Null || file.Size() <= max(page.Number, catalog.Number) {
		return blank{}, errors.Join(errors.New("the file is not an unsigned PDF with pages"), file.Err())
	}
	update := file.Update(hex.EncodedLen(room) + len(catalog.Raw) + updateSize)
	signature, place := addSignature(update, c.signature, room)
	field := update.Add(c.field.With(
		pdffile.Entry{Key: "V", Value: signature},
		pdffile.Entry{Key: "P", Value: pdffile.Ref(page.Number)},
		pdffile.Entry{Key: "TU", Value: []byte("(Seal)")}))
	update.Put(catalog.Number, catalog.With(
		// A PDF 1.7 file declares its use of PAdES (ETSI EN 319 142-1, 5.6).
		pdffile.Entry{Key: "Extensions", Value: []byte("<</ESIC<</BaseVersion/1.7/ExtensionLevel 1>>>>")},
		pdffile.Entry{Key: "Perms", Value: c.permissions.With(pdffile.Entry{Key: "DocMDP", Value: signature})},
		pdffile.Entry{Key: "AcroForm", Value: c.form.With(pdffile.Entry{Key: "Fields", Value: pdffile.Value{}.Appended(field)})}))
	return place.in(update.Finish(), len(file.Data))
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
