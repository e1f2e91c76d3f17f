package submitted_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/pdf/submitted"
)

func TestACommentBringsNoEvidenceJSON(t *testing.T) {
	s := newService(t)
	commented := func(name string) []byte {
		d := attaching(name, "{}")
		d.catalog, d.page = "", "/Annots[<</Subtype/FileAttachment/Rect[9 9 29 29]/FS 6 0 R>>]"
		return d.pdf()
	}
	r := s.seal(before(commented("evidence.json")), after(commented("Evidence.JSON")), after(commented("notes.txt")))
	listed := strings.ToLower(run(t, "pdfdetach", "-list", r.path))
	assert.Equal(t, 1, strings.Count(listed, "evidence.json"), listed)
	assert.Contains(t, listed, "notes.txt")
	assert.Contains(t, r.warnings(), "its attachments")
	run(t, "qpdf", "--check", r.path)
}

func TestACommentCannotPaintOverAnExhibitsFrame(t *testing.T) {
	s := newService(t)
	topOfExhibit := func(pen string) string {
		inked := draft{page: "/Annots[<</Subtype/Ink/Rect[0 0 612 792]/C[1 1 1]/InkList[[0 400 612 400]]" + pen + ">>]"}
		return pixels(t, s.seal(after(inked.pdf())).path, 2, "-f", "2", "-H", "100")
	}
	want := topOfExhibit("/BS<</W 1>>")
	for _, pen := range []string{"/BS<</W 2000>>", "/Border[0 0 2000]"} {
		assert.True(t, want == topOfExhibit(pen), pen)
	}
}

func TestWhatNoViewerShowsIsWarnedOf(t *testing.T) {
	lost := func(d draft) []string {
		doc, err := submitted.Open(d.pdf())
		require.NoError(t, err)
		return doc.LostByCopying()
	}
	const values = "the values of its hidden fields"
	onNoPage, emptyOnNoPage := filledForm("/V(1)"), filledForm("/V()")
	onNoPage.page, emptyOnNoPage.page = "", ""
	assert.Contains(t, lost(onNoPage), values)
	assert.NotContains(t, lost(emptyOnNoPage), values)
	assert.NotContains(t, lost(filledForm("/V(1)")), values)
	assert.Equal(t, []string{"its hidden comments"}, lost(draft{page: "/Annots[<</Subtype/Text/F 2/Contents(Draft)>>]"}))
}

func TestAnUntaggedFileLosesItsClaimOfPDFUA(t *testing.T) {
	packet := stream("", `<d xmlns:u="http://www.aiim.org/pdfua/ns/id/" u:part="1"/>`)
	doc, err := submitted.Open(draft{catalog: "/Metadata 6 0 R", others: []string{packet}}.pdf())
	require.NoError(t, err)
	assert.Equal(t, []string{"PDF/UA"}, doc.Claims(false).Dropped)
}

func TestRubbishAfterTheEndChangesNoPage(t *testing.T) {
	s := newService(t)
	// The cross-references pass over a later object of the content's number, and one reference leads nowhere.
	objects := draft{page: "/Thumb 9 0 R"}.objects()
	objects[4] += "\nendobj\n5 0 obj\n" + stream("", "BT /F 18 Tf 72 700 Td (Withdrawn) Tj ET")
	r := s.seal(before(append(assemble(objects...), bytes.Repeat([]byte("<p>Thank you for your download</p>\n"), 100)...)))
	assert.Equal(t, "The tenant pays monthly", pageText(t, r.path, 1))
	assert.NotContains(t, r.warnings(), "damage")
}

func TestRepeatedLinksTakeRoomInProportionToTheFile(t *testing.T) {
	linked := draft{
		page:   "/Annots[" + strings.Repeat("<</Subtype/Link/Rect[0 0 9 9]/A 6 0 R>>", 1000) + "]",
		others: []string{"<</S/URI/URI(https://example.com/" + strings.Repeat("a", 20_000) + ")>>"},
	}
	assert.Contains(t, newService(t).seal(after(linked.pdf())).warnings(), "some of its very many links")
}
