package signing_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/pdffile"
	"vidimus/signing"
	"vidimus/signing/signingtest"
)

const forgedStream = "<</Length 6>>\nstream\nforged\nendstream"

func streamOf(content []byte) []byte {
	return fmt.Appendf(nil, "<</Length %d>>\nstream\n%s\nendstream", len(content), content)
}

func updated(t testing.TB, pdf []byte, change func(*pdffile.File, *pdffile.Update)) []byte {
	file, err := pdffile.Open(bytes.Clone(pdf))
	require.NoError(t, err)
	update := file.Update(0)
	change(file, update)
	return update.Finish()
}

// updates are well-formed incremental updates, which leave the seal itself intact.
func updates(w *world, basic, long, archived []byte) []altered {
	t := w.t
	put := func(pdf []byte, number int, object string) []byte {
		return updated(t, pdf, func(_ *pdffile.File, u *pdffile.Update) { u.Put(number, []byte(object)) })
	}
	set := func(pdf []byte, number int, key, value string) []byte {
		return updated(t, pdf, func(f *pdffile.File, u *pdffile.Update) {
			u.Put(number, f.Object(number).With(pdffile.Entry{Key: key, Value: []byte(value)}))
		})
	}
	// inLast changes the last update alone, after its objects.
	inLast := func(pdf []byte, old, new string) []byte {
		at := bytes.LastIndex(pdf, []byte(old))
		require.GreaterOrEqual(t, at, len(basic))
		return slices.Concat(pdf[:at], []byte(new), pdf[at+len(old):])
	}
	const catalog, page, content = 1, signingtest.PageObject, signingtest.ContentObject
	file, err := pdffile.Open(archived)
	require.NoError(t, err)
	fields := file.Catalog().Get("AcroForm").Get("Fields").Items()
	sealField, stampField := fields[0].Number, fields[1].Number
	// storing adds a certificate as object 50, which is harmless, and whatever else the update is to hold.
	storing := func(more func(*pdffile.File, *pdffile.Update), store string) []byte {
		return updated(t, basic, func(f *pdffile.File, u *pdffile.Update) {
			u.Put(50, streamOf(w.Root.Chain[0].Raw))
			u.Put(catalog, f.Catalog().With(pdffile.Entry{Key: "DSS", Value: []byte("<</Certs[50 0 R]" + store + ">>")}))
			more(f, u)
		})
	}
	object49 := func(object []byte) func(*pdffile.File, *pdffile.Update) {
		return func(_ *pdffile.File, u *pdffile.Update) { u.Put(49, object) }
	}
	harmless := storing(object49([]byte("<<     >>")), "/VRI 49 0 R")
	w.requireValid(harmless, signing.LevelB)
	listedTwice := fmt.Sprintf("\n1 1\n%010d 00000 n \ntrailer", bytes.LastIndex(harmless, []byte("49 0 obj")))
	return []altered{
		{"updated: a page's content", put(basic, content, forgedStream)},
		{"updated: a page's content, after an archive timestamp", put(archived, content, forgedStream)},
		{"updated: a page's size", set(archived, page, "CropBox", "[0 0 9 9]")},
		{"updated: an annotation", set(archived, page, "Annots", "[<</Subtype/FreeText/Rect[0 0 99 99]>>]")},
		{"updated: an attachment", put(basic, signingtest.AttachmentObject, forgedStream)},
		{"updated: the list of attachments", set(basic, catalog, "Names", "null")},
		{"updated: an action on opening", set(basic, catalog, "OpenAction", "<</S/JavaScript/JS(1)>>")},
		{"updated: content passed off as validation data", set(put(basic, content, forgedStream), catalog, "DSS", "<</OCSPs[4 0 R]>>")},
		{"updated: content that is freed", inLast(harmless, "\nxref\n", "\nxref\n4 1\n0000000000 00001 f \n")},
		{"appended: content left for a repairing reader", inLast(harmless, "\n50 0 obj", "\n04 0 obj")},
		{"updated: content cut off by a lower size", inLast(harmless, "/Size 51", "/Size 04")},
		{"updated: a title", inLast(harmless, "/Root", "/Info<</Title(Paid)>>/Root")},
		{"updated: a timestamp's field made visible", set(archived, stampField, "Rect", "[0 0 595 842]")},
		{"updated: the seal's field made visible", set(basic, sealField, "Rect", "[0 0 595 842]")},
		{"updated: a text field", set(basic, catalog, "AcroForm", fmt.Sprintf("<</Fields[%d 0 R<</FT/Tx/V(Paid)>>]>>", sealField))},
		{"unsigned: the seal's field removed", set(basic, catalog, "AcroForm", "null")},
		{"damaged: a second set of cross-references", inLast(harmless, "/Root", "/XRefStm 9/Root")},
		{"damaged: a key given twice", inLast(harmless, "/Root", "/R#6fot 2 0 R/Root")},
		{"appended: text inside an update", inLast(harmless, "<<     >>\nendobj", "<<>>endobj  paid")},
		{"updated: a note alone", put(basic, 50, "(paid)")},
		{"updated: nothing at all", updated(t, basic, func(*pdffile.File, *pdffile.Update) {})},
		{"updated: the version alone", updated(t, basic, func(f *pdffile.File, u *pdffile.Update) {
			u.Put(catalog, f.Catalog().With(pdffile.Entry{Key: "Version", Value: []byte("/2.0")}))
		})},
		{"updated: a note beside validation data", storing(object49([]byte("(paid)")), "")},
		{"updated: a note within validation data", storing(object49([]byte("(paid)")), "/Note 49 0 R")},
		{"bad_validation_data: a note as an OCSP response", storing(object49(streamOf([]byte("paid"))), "/OCSPs[49 0 R]")},
		{"appended: content for a repairing reader, within validation data",
			storing(object49(streamOf([]byte("\n4 0 obj\n"+forgedStream+"\nendobj"))), "/VRI<</A<</TS 49 0 R>>>>")},
		{"updated: validation data dropped", set(long, catalog, "DSS", "<</VRI<</A<<>>>>>>")},
		{"updated: an archive timestamp dropped", set(archived, catalog, "AcroForm", fmt.Sprintf("<</Fields[%d 0 R]>>", sealField))},
		{"updated: an object listed twice", inLast(harmless, "\ntrailer", listedTwice)},
		{"damaged: the catalog under another generation", inLast(inLast(harmless, "\n1 0 obj", "\n1 1 obj"), "00000 n \n49", "00001 n \n49")},
		{"damaged: a reference to another generation", inLast(harmless, "/Root 1 0 R", "/Root 1 1 R")},
	}
}

// pyHanko does this when it has its optional XML support.
func TestAToolMayNameItselfInTheMetadataAndChangeNothingElse(t *testing.T) {
	w := newWorld(t)
	sealed := seal(t, w.open(signing.LevelB), render(t, "minimal", signing.LevelB))
	rewritten := func(storing bool, old, new string) []byte {
		return updated(t, sealed, func(f *pdffile.File, u *pdffile.Update) {
			metadata := f.Catalog().Get("Metadata")
			u.Put(metadata.Number, streamOf(replaced(t, metadata.Data(), old, new)))
			if storing {
				store := fmt.Appendf(nil, "<</Certs[%s]>>", u.AddStream(w.Root.Chain[0].Raw))
				u.Put(f.Catalog().Number, f.Catalog().With(pdffile.Entry{Key: "DSS", Value: store}))
			}
		})
	}
	const producer, another = "<pdf:Producer>", "\n  <pdf:Producer>Another tool, after "
	w.requireValid(rewritten(true, producer, another), signing.LevelB)
	require.Contains(t, w.verify(rewritten(false, producer, another), time.Now()).Words(""), "adds neither validation data nor a timestamp")
	require.Contains(t, w.verify(rewritten(true, `x-default">`, `x-default">Not a `), time.Now()).Words(""), "changes the document's description")
}

// Every byte of a B-B file is either signed or part of the signature.
func TestNoByteOfASealedFileCanChange(t *testing.T) {
	w := newWorld(t)
	w.signer = w.Root.Issue("Example Seal", nil)
	sealed := seal(t, w.open(signing.LevelB), plainPDF())
	at := signatureValue.FindSubmatchIndex(sealed)
	for i := range sealed {
		sealed[i] ^= 1
		report := w.verify(sealed, time.Now())
		assert.False(t, report.Intact, "byte %d; the value starts at %d", i, at[2])
		sealed[i] ^= 1
		require.False(t, w.verify(sealed[:i], time.Now()).Intact, "cut at byte %d", i)
	}
}
