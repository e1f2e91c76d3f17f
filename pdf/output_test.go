package pdf_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
)

func TestTheDocumentChoosesWhichBlocksComeFirst(t *testing.T) {
	doc := sample(t, "signing-audit")
	doc.Output.Order = []evidence.Block{evidence.EventsBlock, evidence.FilesBlock}
	assert.Regexp(t, `Timeline .* Files .* Facts .* Parties .* Checks Result`, allText(t, draw(t, doc, plainIssue)))
}

func TestAFactsTimeIsPrintedLikeAnEvents(t *testing.T) {
	facts := list{members{"label": "Signed", "time": "2026-12-14T16:44:52.250Z"}}
	doc := document(t, members{"title": "T", "time_zone": "America/Los_Angeles", "facts": facts, "parties": list{members{"name": "Ann", "facts": facts}}})
	assert.Regexp(t, `(.*Signed 2026-12-14 08:44:52.250 -08:00){2}`, allText(t, draw(t, doc, plainIssue)))
}

func TestACheckThatDoesNotApplyIsCountedApart(t *testing.T) {
	doc := document(t, members{"title": "T", "checks": list{members{"name": "A", "result": "unknown"}, members{"name": "B", "result": "not_applicable"}}})
	assert.Regexp(t, `Unknown: 1 · Not applicable: 1 .* Unknown A Not applicable B`, allText(t, draw(t, doc, plainIssue)))
}

// faxDocument has every kind of text and mark, and a table in each setting.
func faxDocument(t *testing.T) *evidence.Document {
	doc := sample(t, "signing-audit")
	doc.Output.Style, doc.HasData = evidence.Fax, true
	doc.Events = doc.Events[:4]
	doc.Checks = append(doc.Checks, evidence.Check{Name: "Address", Result: evidence.Failed},
		evidence.Check{Name: "Device", Result: evidence.Unknown}, evidence.Check{Name: "Postcode", Result: evidence.NotApplicable})
	doc.Sections = document(t, members{"title": "T", "sections": list{
		members{"heading": "Tables", "text": "Prose", "table": wideTable(5, 2)}, members{"table": wideTable(12, 2)},
	}}).Sections
	return doc
}

func TestAFaxIsBlackOnWhiteWithNoTextUnder12Points(t *testing.T) {
	issue := brandedIssue(t)
	issue.Brand.Logo = nil
	file := draw(t, faxDocument(t), issue)
	content := run(t, "qpdf", "--qdf", "--object-streams=disable", file, "-")
	sizes := regexp.MustCompile(`/\w+ ([\d.]+) Tf`).FindAllStringSubmatch(content, -1)
	require.NotEmpty(t, sizes)
	for _, match := range sizes {
		size, err := strconv.ParseFloat(match[1], 64)
		require.NoError(t, err)
		require.GreaterOrEqual(t, size, 12.0)
	}

	for i, page := range wordBoxes(t, file) {
		requireTidy(t, page, i+1)
		number := strconv.Itoa(i + 1)
		run(t, "pdftoppm", "-png", "-gray", "-aa", "no", "-aaVector", "no", "-rx", "204", "-ry", "98", "-f", number, "-singlefile", file, file)
		for _, level := range readGrey(t, file+".png").Pix {
			if level != 0 && level != 0xff {
				t.Fatalf("page %d has the grey %d", i+1, level)
			}
		}
	}
}
