package pdf_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"

	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/pdf/label"
)

func TestBlocksKeepTheirOrderAndValuesTheirSpelling(t *testing.T) {
	doc := parse(t, []byte(`{
		"sections": [{"heading": "Closing", "text": "<b>no markup</b>"}],
		"events": [{"at": "2026-10-25T01:30:00.250Z", "action": "Later"}, {"at": "2026-10-25T00:30:00Z", "action": "Sooner"}],
		"checks": [{"name": "Address", "result": "failed"}],
		"files": [{"name": "terms.pdf", "sha256": "`+strings.Repeat("ab", 32)+`", "size": 482113}],
		"parties": [{"name": "The buyer"}],
		"facts": [{"label": "Amount", "value": 219.90}, {"label": "Request", "value": 9007199254740993}, {"label": "Paid", "value": false}],
		"data": {"unseen": 1}, "time_zone": "Europe/Rome", "reference": 4821, "summary": "In short", "title": "Order"}`))
	text := allText(t, draw(t, doc, plainIssue))
	assert.NotContains(t, text, "unseen")
	for _, next := range []string{
		testID, "2027-01-04 10:30:00 +01:00", "Submitted by example-sign", "Order In short Reference 4821",
		"Earliest event 2026-10-25 02:30:00 +02:00", "Latest event 2026-10-25 02:30:00.250 +01:00", "Failed: 1",
		"Amount 219.90 Request 9007199254740993 Paid No", "The buyer", "terms.pdf SHA-256 " + strings.Repeat("ab", 32) + " 482113",
		"Failed Address", "2026-10-25 02:30:00.250 +01:00 Later 2026-10-25 02:30:00 +02:00 Sooner", "Closing <b>no markup</b>", "evidence.json",
	} {
		require.Contains(t, text, next)
		_, text, _ = strings.Cut(text, next)
	}
}

func TestTheServiceSaysWhatTheSealProves(t *testing.T) {
	say := func(change func(*pdf.Issue)) string {
		issue := plainIssue
		change(&issue)
		return allText(t, draw(t, sample(t, "minimal"), issue))
	}
	basic := say(func(*pdf.Issue) {})
	assert.Contains(t, basic, "does not prove that what was submitted is true")
	assert.Contains(t, basic, "the issuer’s own word")
	assert.NotContains(t, basic, "offline")

	timestamped := say(func(issue *pdf.Issue) { issue.Level = "B-T" })
	assert.Contains(t, timestamped, "timestamp authority")
	assert.NotContains(t, timestamped, "own word")

	assert.Contains(t, say(func(issue *pdf.Issue) { issue.Offline, issue.Client = true, "" }), "Issued offline")
}

func TestVerifyAddressIsALinkAndAQRCode(t *testing.T) {
	issue := brandedIssue(t)
	file := draw(t, sample(t, "minimal"), issue)
	assert.Regexp(t, `1\s+Annotation\s+`+issue.VerifyURL, run(t, "pdfinfo", "-url", file))
	assert.Regexp(t, `/Annots\[\d+ 0 R ?\]`, string(render(t, sample(t, "minimal"), issue).PDF), "annotations are indirect objects")

	run(t, "pdftoppm", "-png", "-r", "150", "-singlefile", file, file)
	assert.Equal(t, issue.VerifyURL+"\n", run(t, "zbarimg", "--quiet", "--raw", "--nodbus", file+".png"))
}

func TestALinkIsWrittenInASCII(t *testing.T) {
	issue := plainIssue
	issue.VerifyURL = "https://example.com/prüfen/1"
	assert.Contains(t, run(t, "pdfinfo", "-url", draw(t, sample(t, "minimal"), issue)), "https://example.com/pr%C3%BCfen/1")
}

func TestMetadataHasOneTimeAndTheTitle(t *testing.T) {
	file := draw(t, document(t, members{"title": "Café <&>", "paper": "Letter"}), plainIssue)
	info := run(t, "pdfinfo", "-isodates", file)
	assert.Regexp(t, `Title:\s+Café <&>\n`, info)
	assert.Contains(t, info, "(letter)")
	assert.Equal(t, 2, strings.Count(info, "2027-01-04T09:30:00Z"))
	assert.Equal(t, 2, strings.Count(run(t, "pdfinfo", "-meta", file), "Date>2027-01-04T09:30:00Z<"))
	assert.Contains(t, run(t, "pdfinfo", draw(t, sample(t, "minimal"), plainIssue)), "(A4)")
}

func TestFilesAreEmbeddedAndCannotReplaceTheDocument(t *testing.T) {
	forged := []byte(`{"title": "forged"}`)
	doc := document(t, members{"title": "Files", "files": list{members{"name": "evidence.json", "content": forged}}})
	file := draw(t, doc, plainIssue)
	assert.Equal(t, string(doc.JSON), run(t, "qpdf", "--show-attachment=evidence.json", file))
	assert.Equal(t, string(forged), run(t, "qpdf", "--show-attachment=evidence (2).json", file))
	assert.Contains(t, allText(t, file), fmt.Sprintf("SHA-256 %x", sha256.Sum256(forged)))
}

func TestWarningsNameWhatWasNotDrawnAsSent(t *testing.T) {
	out := render(t, document(t, members{"title": "a\u202eb", "language": "sw"}), plainIssue)
	require.Len(t, out.Warnings, 2)
	assert.Contains(t, out.Warnings[0], `"sw"`)
	assert.Contains(t, out.Warnings[1], "U+202E")
	assert.Contains(t, allText(t, save(t, "warned.pdf", out.PDF)), "a[U+202E]b")
}

func TestEveryLanguageOfTheLabelsIsDrawnWithoutAWarning(t *testing.T) {
	for tag := range strings.FieldsSeq("en it ru de fr es pt pl nl tr ar zh zh-TW ja") {
		labels, _ := label.For(language.MustParse(tag))
		all := fmt.Sprint(*labels)
		assert.Empty(t, render(t, document(t, members{"title": all, "summary": all, "language": tag}), brandedIssue(t)).Warnings, tag)
	}
}

func TestAnUnfitBrandIsRefused(t *testing.T) {
	require.ErrorContains(t, pdf.Brand{Logo: []byte("<svg/>")}.Validate(), "logo")
	blue := pdf.Brand{Color: "blue"}
	require.ErrorContains(t, blue.Validate(), "colour")
	_, err := renderer(t).Render(nil, sample(t, "minimal"), pdf.Issue{Brand: blue})
	require.ErrorContains(t, err, "colour")
	require.NoError(t, brandedIssue(t).Brand.Validate())
	require.NoError(t, pdf.Brand{}.Validate())
}

func TestNothingOfOneDocumentReachesAnother(t *testing.T) {
	issue := brandedIssue(t)
	var group sync.WaitGroup
	for _, name := range testenv.SampleNames(t) {
		doc := sample(t, name)
		unused, err := pdf.NewRenderer()
		require.NoError(t, err)
		want, err := unused.Render([]byte("before"), doc, issue)
		require.NoError(t, err)
		require.True(t, strings.HasPrefix(string(want.PDF), "before%PDF-1.7"))
		shared := renderer(t)
		group.Go(func() {
			for range 10 {
				got, err := shared.Render([]byte("before"), doc, issue)
				assert.NoError(t, err)
				assert.Equal(t, sha256.Sum256(want.PDF), sha256.Sum256(got.PDF), name)
			}
		})
	}
	group.Wait()
}
