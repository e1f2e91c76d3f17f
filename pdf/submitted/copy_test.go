package submitted_test

import (
	"bytes"
	"compress/lzw"
	"encoding/ascii85"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/pdf/submitted"
)

var layered = draft{
	catalog: "/OCProperties<</OCGs[6 0 R 7 0 R]/D<</OFF[7 0 R]>>>>",
	page:    "/Resources<</Font<</F 3 0 R>>/Properties<</A 6 0 R/B 7 0 R>>>>",
	content: "/OC/A BDC BT /F 18 Tf 72 700 Td (Shown) Tj ET EMC /OC/B BDC BT /F 18 Tf 72 600 Td (Hidden) Tj ET EMC",
	others:  []string{"<</Type/OCG/Name(A)>>", "<</Type/OCG/Name(B)>>"},
}

// filledForm has one text field, with further entries.
func filledForm(entries string, others ...string) draft {
	return draft{
		catalog: "/AcroForm<</Fields[6 0 R]/DA(/Helv 10 Tf 0 g)/DR<</Font<</Helv 3 0 R>>>>>>",
		page:    "/Annots[7 0 R]",
		others: append([]string{
			"<</T(tenant)/FT/Tx/Kids[7 0 R]>>",
			"<</Type/Annot/Subtype/Widget/Parent 6 0 R/T(name)/F 4/Rect[72 400 272 440]" + entries + ">>",
		}, others...),
	}
}

// bookmarks lists a file's outline as titles and page numbers, with a dash for each level below the top.
func bookmarks(t testing.TB, path string) (found []string) {
	type outline struct {
		Title string
		Page  int `json:"destpageposfrom1"`
		Kids  []outline
	}
	var file struct{ Outlines []outline }
	require.NoError(t, json.Unmarshal([]byte(run(t, "qpdf", "--json", "--json-key=outlines", path)), &file))
	var list func(items []outline, indent string)
	list = func(items []outline, indent string) {
		for _, item := range items {
			found = append(found, fmt.Sprintf("%s%s %d", indent, item.Title, item.Page))
			list(item.Kids, indent+"-")
		}
	}
	list(file.Outlines, "")
	return found
}

func TestOtherFilesAreCopiedAsTheyLook(t *testing.T) {
	s := newService(t)
	plain := draft{}.pdf()
	encrypted := func(flags ...string) []byte {
		args := append(append([]string{"--allow-weak-crypto", "--object-streams=generate", "--encrypt", "", "owner"}, flags...), "--", s.save(plain), "-")
		return []byte(run(t, "qpdf", args...))
	}
	link := func(action string) []byte {
		return draft{page: "/Annots[<</Subtype/Link/Rect[0 0 9 9]/Border[0 0 0]/A" + action + ">>]"}.pdf()
	}
	packed := []byte(run(t, "qpdf", "--object-streams=generate", s.save(plain), "-"))
	want := pixels(t, s.save(plain), 1)
	for reason, contents := range map[string][][]byte{
		"is encrypted": {
			encrypted("40"), encrypted("128", "--use-aes=n"), encrypted("128", "--use-aes=y", "--cleartext-metadata"),
			encrypted("256", "--force-R5"), encrypted("256"), replaced(t, encrypted("128", "--use-aes=y"), "startxref\n", "startxref\n1"),
		},
		"is damaged": {
			replaced(t, plain, "1 0 obj", "% every offset is wrong now\n1 0 obj"),
			replaced(t, packed, "startxref\n", "startxref\n1"),
			plain[:bytes.Index(plain, []byte("xref\n"))],
			replaced(t, plain, "/Length 8", "/Length 1"),
			replaced(t, plain, "xref\n0 6", "xref\n1 6"),
			draft{page: "/Rotate 90/Rotate 0/Junk 1.2.3"}.pdf(),
		},
		"has scripts, actions or media": {
			draft{catalog: "/Names<</JavaScript<</Names[(a)<</S/JavaScript/JS(app.alert(1))>>]>>>>"}.pdf(),
			draft{catalog: "/OpenAction<</S/URI/URI(https://example.com/opened)>>"}.pdf(),
			draft{page: "/AA<</O<</S/GoTo/D[4 0 R/Fit]>>>>"}.pdf(),
			draft{page: "/Annots[<</Subtype/Screen/Rect[0 0 9 9]>>]"}.pdf(),
			link("<</S/Launch/F(calc.exe)>>"), link("<</S/URI/URI( JavaScript:alert(1))>>"),
			link("<</S/GoTo/D[4 0 R/Fit]/Next<</S/Java#53cript/JS(1)>>>>"),
		},
		"has form fields":                     {filledForm("").pdf()},
		"gives standard tags another meaning": {draft{catalog: "/StructTreeRoot 6 0 R", others: []string{"<</RoleMap<</H1/Note>>>>"}}.pdf()},
		"is built in a way that strict readers refuse": {
			append([]byte("a mail's header\n"), plain...),
			append(bytes.Clone(plain), "<html>the server's footer</html>"...),
			replaced(t, plain, "/Count 1", "/Count 9"),
			draft{page: "/Annots 9 0 R"}.pdf(), // which would become one of our objects
			draft{catalog: "/Outlines 6 0 R", others: []string{"<</First 7 0 R>>", "<</Title(A)/Next 7 0 R/First 7 0 R>>"}}.pdf(),
			draft{catalog: "/Outlines 4 0 R"}.pdf(), // which an update would write over the page
			draft{catalog: "/Names<</Dests 6 0 R>>", others: []string{"<</Kids[6 0 R]>>"}}.pdf(),
		},
	} {
		for i, content := range contents {
			doc, err := submitted.Open(content)
			require.NoError(t, err, "%s %d", reason, i)
			assert.Equal(t, reason, doc.Obstacle, i)
			r := s.seal(before(content))
			assert.True(t, want == pixels(t, r.path, 1), "%s %d", reason, i)
			assert.Equal(t, content, r.extract(t)["lease.pdf"])
			assert.Contains(t, r.warnings(), "because it "+reason)

			file := before(content)
			file.Embedded = false
			assert.NotRegexp(t, `JavaScript|/Launch|/OpenAction|/AA |/Screen|/Tx`, objects(t, s.seal(file).path), "%s %d", reason, i)
		}
	}
}

func TestFilledValuesAreShown(t *testing.T) {
	s := newService(t)
	emptyAppearance := stream("/Subtype/Form/BBox[0 0 200 40]", "/Tx BMC BT () Tj ET EMC")
	stale := filledForm("/V(New value)/AP<</N 8 0 R>>", stream("/BBox[0 0 200 40]", "BT /Helv 9 Tf 2 9 Td (Old value) Tj ET"))
	current := stale
	stale.catalog = strings.Replace(stale.catalog, "/Fields", "/NeedAppearances true/Fields", 1)
	long := strings.Repeat("many words ", 20) + "end"
	for want, form := range map[string]draft{
		"Ann Example":      filledForm("/V(Ann Example)"),
		"Zoë 5 €":          filledForm(`/V(Zo\353 5 \240)/Q 2/MK<</BC[0]/BG[1 1 0]/R 180>>`),
		"Łukasz Иванов":    filledForm("/V<FEFF01410075006B00610073007A0020041804320430043D043E0432>"),
		"Left empty":       filledForm("/V(Left empty)/AP<</N 8 0 R>>", emptyAppearance),
		"New value":        stale,
		"Old value":        current,
		long:               filledForm("/V(" + long + ")"),
		"One line Another": filledForm(`/Ff 4096/V(One line\rAnother)`),
		"4 7 1 1":          filledForm("/Ff 16777216/MaxLen 6/V(4711)"),
		"Germany":          filledForm("/FT/Ch/Ff 131072/Opt[[(fr)(France)][(de)(Germany)]]/V(de)"),
		"******":           filledForm("/Ff 8192/V(secret)"),
		"✔":                filledForm("/FT/Btn/V/Yes"),
		"Ticked":           filledForm("/FT/Btn/V/Yes/AS/Off/AP<</N<</Yes 8 0 R>>>>", stream("/BBox[0 0 200 40]", "BT /Helv 9 Tf 2 9 Td (Ticked) Tj ET")),
	} {
		r := s.seal(before(form.pdf()), after(form.pdf()))
		assert.Contains(t, pageText(t, r.path, 1), want)
		assert.Contains(t, pageText(t, r.path, 3), want)
		assert.NotRegexp(t, `"/(Tx|Ch|Btn)"`, run(t, "qpdf", "--json", r.path), "a field is left")
	}
	assert.Contains(t, s.seal(before(replaced(t, filledForm("/V(1)").pdf(), "/F 4", "/F 2"))).warnings(), "the values of its hidden fields")

	_, err := submitted.Inspect(filledForm("/V(" + strings.Repeat(long, 20) + ")").pdf())
	assert.ErrorContains(t, err, `has a value in the field "tenant.name" that is too long`)
}

func TestLinksBookmarksLabelsAndLayersSurviveCopying(t *testing.T) {
	s := newService(t)
	linked := draft{
		catalog: "/Outlines 6 0 R/PageLabels<</Nums[0<</S/r>>]>>/Names<</Dests<</Names[(rent)<</D[4 0 R/XYZ 0 700 null]>>]>>>>",
		page: "/Annots[<</Subtype/Link/Rect[0 0 306 396]/A<</S/URI/URI(https://example.com/terms)>>>><</Subtype/Link/Rect[0 0 9 9]/Dest(rent)>>" +
			"<</Subtype/Link/Rect[0 0 9 9]/A<</S/GoToR/F(other.pdf)>>>><</Subtype/Text/Rect[9 9 29 29]/Contents(Agreed by phone)>>]",
		others: []string{"<</First 7 0 R>>", "<</Title(Rent)/Dest(rent)/First 8 0 R>>", "<</Title(Due)/A<</S/GoTo/D[4 0 R/Fit]>>>>"},
	}.pdf()
	files := []evidence.File{before(layered.pdf()), before(linked), after(linked), after(layered.pdf())}
	for i := range files {
		files[i].Embedded = false
	}
	r := s.seal(files...)
	assert.Equal(t, []string{
		"lease.pdf 1", "lease.pdf 2", "-Rent 2", "--Due 2", "Lease signed 3", "Files 3",
		"Exhibit 1 · receipt.pdf 4", "-Rent 4", "--Due 4", "Exhibit 2 · receipt.pdf 5",
	}, bookmarks(t, r.path))
	assert.Equal(t, []int{1, 2, 4, 5}, r.report.SubmittedPages)
	assert.Contains(t, pageText(t, r.path, 3), "1 lease.pdf 2 lease.pdf 4 Exhibit 1 · receipt.pdf 5 Exhibit 2 · receipt.pdf")
	assert.Regexp(t, `(?s)2 +Annotation +https://example.com/terms.* 4 +Annotation +https://example.com/terms`, run(t, "pdfinfo", "-url", r.path))
	all := objects(t, r.path)
	assert.Equal(t, 2, strings.Count(all, "(Agreed by phone)"))
	assert.Contains(t, all, "/Nums [ 0 << /S /D /St 1 >> 1 << /S /r >> 2 << /S /D /St 3 >> ]")
	assert.Contains(t, all, "/Rect [ 54 ", "the link moves into the exhibit's frame")
	for _, page := range []int{1, 5} {
		assert.Contains(t, pageText(t, r.path, page), "Shown")
		assert.NotContains(t, pageText(t, r.path, page), "Hidden")
	}
	assert.Contains(t, r.warnings(), "its links to other files. The original is not embedded.")
	assert.NotContains(t, r.warnings(), ".pdf")
	assert.Len(t, r.extract(t), 1)
}

func TestContentInSeveralStreamsAndFilters(t *testing.T) {
	s := newService(t)
	var compressed bytes.Buffer
	writer := lzw.NewWriter(&compressed, lzw.MSB, 8)
	_, err := writer.Write([]byte("(BBB) Tj ET"))
	require.NoError(t, errors.Join(err, writer.Close()))
	digits := make([]byte, ascii85.MaxEncodedLen(compressed.Len()))
	objects := append(draft{}.objects(),
		stream("/Filter/ASCIIHexDecode", fmt.Sprintf("% X>", "BT /F 9 Tf 72 700 Td")),
		stream("/Filter/RunLengthDecode", "\x00(\xfeA\x04) Tj \x80"),
		stream("/Filter[/ASCII85Decode/LZWDecode]", string(digits[:ascii85.Encode(digits, compressed.Bytes())])+"~>"))
	objects[3] = "<</Type/Page/Parent 2 0 R/Contents[6 0 R 7 0 R 8 0 R]>>"
	assert.Contains(t, pageText(t, s.seal(after(assemble(objects...))).path, 2), "AAABBB")
}

func TestAWideExhibitGetsAPageInLandscape(t *testing.T) {
	r := newService(t).seal(after(draft{page: "/Rotate 90"}.pdf()), after(draft{}.pdf()))
	assert.Regexp(t, `(?s)2 size: +842 x 595.*3 size: +595 x 842`, run(t, "pdfinfo", "-l", "3", r.path))
	assert.Contains(t, pageText(t, r.path, 2), "The tenant pays monthly")
	assert.Contains(t, pageText(t, r.path, 2), "Page 2 of 3")
}
