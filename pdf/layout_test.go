package pdf_test

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/pdf/flow"
)

func wideTable(columns, rows int) members {
	var heads, body list
	for column := range columns {
		heads = append(heads, fmt.Sprint("Head", column))
	}
	for row := range rows {
		var cells list
		for column := range columns {
			cells = append(cells, fmt.Sprintf("row%dcolumn%d;", row, column))
		}
		body = append(body, cells)
	}
	return members{"columns": heads, "rows": body}
}

func drawSections(t *testing.T, sections ...any) string {
	return draw(t, document(t, members{"title": "Layout", "sections": sections}), plainIssue)
}

func TestEveryPageHasTheHeadTheIDAndItsNumber(t *testing.T) {
	pages := pageTexts(t, drawSections(t, members{"table": wideTable(3, 150)}))
	require.Greater(t, len(pages), 3)
	for i, page := range pages {
		assert.Contains(t, page, "Head0 Head1 Head2 row")
		assert.True(t, strings.HasSuffix(page, fmt.Sprintf("Evidence ID %s Page %d of %d", testID, i+1, len(pages))), page)
	}
}

func TestARepeatedHeadIsTaggedOnce(t *testing.T) {
	structure := run(t, "pdfinfo", "-struct-text", drawSections(t, members{"table": wideTable(1, 40)}))
	assert.Equal(t, 1, strings.Count(structure, "Head0"))
	assert.NotContains(t, structure, "Page 1")
}

func TestNoHeadingIsStranded(t *testing.T) {
	bodies := []members{
		{"text": "follower " + strings.Repeat("word ", 400)},
		{"facts": list{members{"label": "follower", "value": 1}}},
		{"table": members{"columns": list{"A"}, "rows": list{list{"follower"}}}},
		{"image": members{"content": logo(t), "alt": "follower"}},
	}
	var sections list
	for i := range 160 { // fillers of every height push the headings to every place on a page
		section := members{"heading": "leader"}
		maps.Copy(section, bodies[i%len(bodies)])
		sections = append(sections, members{"text": strings.Repeat("filler\n", i%13) + "filler"}, section)
	}
	for i, page := range pageTexts(t, drawSections(t, sections...)) {
		assert.Equal(t, strings.Count(page, "leader"), strings.Count(page, "follower"), "page %d", i+1)
	}
}

func TestACellTallerThanAPageLosesNothing(t *testing.T) {
	var lines []string
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("line%d;", i))
	}
	table := members{"columns": list{"Key", "Value"}, "rows": list{list{"tall", strings.Join(lines, "\n")}, list{"after", "it"}}}
	pages := pageTexts(t, drawSections(t, members{"table": table}))
	assert.Contains(t, pages[0], "line0;", "the row begins where there is room")
	assert.Equal(t, lines, regexp.MustCompile(`line\d+;`).FindAllString(strings.Join(pages, " "), -1))
	assert.Regexp(t, `line199; (Evidence ID \w+ Page \d of \d Key Value )?after it`, strings.Join(pages, " "))
}

func TestATableTooWideIsDrawnInPartsWithItsWordsWhole(t *testing.T) {
	text := allText(t, drawSections(t, members{"table": wideTable(40, 3)}))
	assert.Regexp(t, `Columns 1 to \d+ of 40 Row Head0 .* 3 row2column0;.*Columns \d+ to 40 of 40`, text)
	for row := range 3 {
		for column := range 40 {
			assert.Equal(t, 1, strings.Count(text, fmt.Sprintf("row%dcolumn%d;", row, column)))
		}
	}
}

func TestColumnsFollowTheirContentAndNumbersLineUp(t *testing.T) {
	table := members{"columns": list{"No", "Remark", "Price"}, "rows": list{
		list{"a", strings.Repeat("A long remark. ", 20), json.Number("1149.90")},
		list{"b", "Short", json.Number("7.50")},
		list{"c", "", json.Number("3.125")},
		list{"d", "", json.Number("8")},
	}}
	page := wordBoxes(t, drawSections(t, members{"table": table}))[0]
	assert.Less(t, page.find(t, "Short").Left-page.find(t, "b").Left, 40.0)
	assert.InDelta(t, page.find(t, "1149.90").Right, page.find(t, "7.50").Right, 0.1)
	assert.InDelta(t, page.find(t, "7.50").Left, page.find(t, "3.125").Left, 0.1, "the units stand under each other")
	assert.InDelta(t, page.find(t, "7.50").Left, page.find(t, "8").Left, 0.1)
}

func TestALateLongNumberStillGetsItsWidth(t *testing.T) {
	rows := list{}
	for range 1100 {
		rows = append(rows, list{1, "x"})
	}
	rows = append(rows, list{json.Number("9007199254740993"), strings.Repeat("prose ", 100)})
	text := allText(t, drawSections(t, members{"table": members{"columns": list{"N", "Text"}, "rows": rows}}))
	assert.Contains(t, text, "9007199254740993")
}

func TestARightToLeftLanguageMirrorsTheLayout(t *testing.T) {
	table := members{"columns": list{"First", "Second"}, "rows": list{list{"a", "b"}}}
	events := list{members{"at": "2026-11-16T08:02:11Z", "action": "x"}}
	doc := document(t, members{"title": "Mirror", "language": "he", "events": events, "sections": list{members{"table": table}}})
	page := wordBoxes(t, draw(t, doc, plainIssue))[0]
	assert.InDelta(t, page.Width-54, page.find(t, "Mirror").Right, 0.5)
	assert.Greater(t, page.find(t, "First").Left, page.find(t, "Second").Right)
	assert.Less(t, page.find(t, "2026-11-16").Right, page.find(t, "08:02:11").Left, "a time reads the same in any language")
}

func TestBookmarksLeadToEachBlock(t *testing.T) {
	var found struct {
		Outlines []struct {
			Title string
			Page  int `json:"destpageposfrom1"`
		}
	}
	file := draw(t, sample(t, "signing-audit"), plainIssue)
	require.NoError(t, json.Unmarshal([]byte(run(t, "qpdf", "--json", "--json-key=outlines", file)), &found))
	pages := pageTexts(t, file)
	var titles []string
	for _, entry := range found.Outlines {
		titles = append(titles, entry.Title)
		assert.Contains(t, pages[entry.Page-1], entry.Title)
	}
	assert.Equal(t, []string{"Certificate of completion", "Facts", "Parties", "Files", "Checks", "Timeline"}, titles)
}

func TestNoRowOrLastLineStandsAloneOnAPage(t *testing.T) {
	var sections list
	for i := range 90 {
		rows, text := list{}, ""
		for range 2 + i%4 {
			rows, text = append(rows, list{fmt.Sprintf("row%d;", i)}), text+fmt.Sprintf("line%d;\nline%[1]d;\n", i)
		}
		sections = append(sections, members{"text": strings.TrimSpace(text), "table": members{"columns": list{"A"}, "rows": rows}})
	}
	for i, page := range pageTexts(t, drawSections(t, sections...)) {
		for _, item := range regexp.MustCompile(`(row|line)\d+;`).FindAllString(page, -1) {
			require.Greater(t, strings.Count(page, item), 1, "%s on page %d", item, i+1)
		}
	}
}

func TestALateWideCharacterCannotCoverItsNeighbour(t *testing.T) {
	for _, wide := range []string{"\x01", "\ufdfd"} {
		rows := list{}
		for range 700 {
			rows = append(rows, list{"a", "iii", "b"})
		}
		rows = append(rows, list{strings.Repeat("prose ", 50), wide, strings.Repeat("prose ", 50)})
		pages := wordBoxes(t, drawSections(t, members{"table": members{"columns": list{"A", "B", "C"}, "rows": rows}}))
		requireTidy(t, pages[len(pages)-1], len(pages))
	}
}

func TestOnlyTheServicesBlockReachesTheEdgeOfThePage(t *testing.T) {
	band := members{"content": encodePNG(t, image.NewGray(image.Rect(0, 0, 4000, 600)))}
	doc := document(t, members{
		"title": "Imitation", "parties": list{members{"name": "Sealed evidence", "image": band}}, "sections": list{members{"image": band}},
	})
	file := draw(t, doc, plainIssue)
	run(t, "pdftoppm", "-png", "-r", "72", "-singlefile", file, file)
	page, title := readGrey(t, file+".png"), wordBoxes(t, file)[0].find(t, "Imitation")
	assert.Equal(t, 2, strings.Count(pageTexts(t, file)[0], "Submitted image"))
	for _, x := range []int{flow.Margin - 3, page.Rect.Dx() - flow.Margin + 3} {
		assert.Less(t, page.GrayAt(x, 100).Y, uint8(0xff), "the band")
		for y := int(title.Top); y < page.Rect.Dy(); y++ {
			require.Equal(t, uint8(0xff), page.GrayAt(x, y).Y, "at %d, %d", x, y)
		}
	}
}
