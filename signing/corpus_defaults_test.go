package signing_test

import (
	"fmt"
	"testing"

	"vidimus/internal/pdffile"
	"vidimus/signing"
	"vidimus/signing/signingtest"
)

// What PDFBox adds to the form of a file that it timestamps.
const (
	defaultAppearance = "(/Helv 0 Tf 0 g )"
	defaultResources  = "<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>/ZaDb<</Type/Font/Subtype/Type1/BaseFont/ZapfDingbats>>>>>>"
)

// withFormEntries sets keys of the form, each to a new object, in an update that also adds a certificate.
func (w *world) withFormEntries(pdf []byte, entries map[string]string) []byte {
	return updated(w.t, pdf, func(f *pdffile.File, u *pdffile.Update) {
		var added []pdffile.Entry
		for key, value := range entries {
			added = append(added, pdffile.Entry{Key: key, Value: u.Add([]byte(value))})
		}
		certs := f.Catalog().Get("DSS").Get("Certs").Appended(u.AddStream(w.Root.Chain[0].Raw))
		u.Put(f.Catalog().Number, f.Catalog().With(
			pdffile.Entry{Key: "AcroForm", Value: f.Catalog().Get("AcroForm").With(added...)},
			pdffile.Entry{Key: "DSS", Value: f.Catalog().Get("DSS").With(pdffile.Entry{Key: "Certs", Value: certs})}))
	})
}

func (w *world) withFormDefaults(pdf []byte) []byte {
	return w.withFormEntries(pdf, map[string]string{"DA": defaultAppearance, "DR": defaultResources})
}

func (w *world) sealedWithAnnotation(annotation string) []byte {
	return seal(w.t, w.open(signing.LevelB), updated(w.t, plainPDF(), func(f *pdffile.File, u *pdffile.Update) {
		list := fmt.Appendf(nil, "[%s]", u.Add([]byte(annotation)))
		u.Put(signingtest.PageObject, f.Object(signingtest.PageObject).With(pdffile.Entry{Key: "Annots", Value: list}))
	}))
}

func TestFormDefaultsThatNothingUsesMayBeAdded(t *testing.T) {
	w := newWorld(t)
	sealed := seal(t, w.open(signing.LevelB), render(t, "minimal", signing.LevelB))
	w.requireValid(w.withFormEntries(sealed, map[string]string{"DA": defaultAppearance}), signing.LevelB)
	w.requireValid(w.withFormDefaults(w.sealedWithAnnotation("<</Subtype/Link/Rect[0 0 99 99]>>")), signing.LevelB)

	extended := extend(t, w.tsa(signingtest.TSAOptions{}).URL, w.withFormDefaults(sealed)).PDF
	w.requireValid(extended, signing.LevelLTA)
	w.requireValid(w.withFormDefaults(extended), signing.LevelLTA)
}

func formDefaults(w *world, basic []byte) []altered {
	with := func(key, value string) []byte { return w.withFormEntries(basic, map[string]string{key: value}) }
	under := func(annotation string) []byte { return w.withFormDefaults(w.sealedWithAnnotation(annotation)) }
	return []altered{
		{"updated: a default appearance that draws", with("DA", "(/Helv 0 Tf 0 g (Paid) Tj)")},
		{"updated: default resources other than fonts", with("DR", "<</Font<<>>/XObject<</A 4 0 R>>>>")},
		{"updated: a default font with glyphs of its own", with("DR", "<</Font<</Helv<</Type/Font/Subtype/Type3/CharProcs<</a 4 0 R>>>>>>>>")},
		{"updated: a default font that swaps letters", with("DR", "<</Font<</Helv<</Type/Font/Encoding<</Differences[49/nine]>>>>>>>>")},
		{"updated: appearances to be drawn anew", with("NeedAppearances", "true")},
		{"updated: an XFA form", with("XFA", "[]")},
		{"updated: form defaults under free text", under("<</Subtype/FreeText/Rect[0 0 99 99]/DA(/Helv 9 Tf)/Contents(100)>>")},
		{"updated: form defaults under a text field", under("<</Subtype/Widget/FT/Tx/Rect[0 0 99 99]/V(100)>>")},
	}
}
