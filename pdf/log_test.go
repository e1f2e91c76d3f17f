package pdf_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
)

// auditLog has the eight columns of an ordinary access log.
func auditLog(t testing.TB, count int) *evidence.Document {
	random, start := rand.New(rand.NewPCG(1, 1)), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rows := make(list, count)
	for i := range rows {
		rows[i] = list{
			start.Add(time.Duration(i) * 4321 * time.Millisecond).Format("2006-01-02T15:04:05.000Z"),
			fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", random.Uint32(), random.IntN(1<<16), random.IntN(1<<16), random.IntN(1<<16), random.Int64N(1<<48)),
			pick("ann.example", "ben", "svc-deploy") + "@corp.example.com", pick("user.login", "role.grant", "document.download"),
			fmt.Sprint("projects/billing/docs/", random.IntN(100_000)), fmt.Sprintf("10.2.%d.%d", random.IntN(256), random.IntN(256)),
			pick("allow", "deny"), "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Chrome/131.0",
		}
	}
	columns := list{"timestamp", "event_id", "actor", "action", "resource", "ip", "result", "user_agent"}
	return document(t, members{"title": "Audit log", "sections": list{members{"table": members{"columns": columns, "rows": rows}}}})
}

func TestALogOfEightColumnsStaysWholeInLandscape(t *testing.T) {
	file := draw(t, auditLog(t, 60), plainIssue)
	for i, page := range wordBoxes(t, file) {
		assert.Greater(t, page.Width, page.Height)
		assert.Equal(t, page.find(t, "actor").Top, page.find(t, "user_agent").Top)
		requireTidy(t, page, i+1)
	}
	text := allText(t, file)
	assert.NotContains(t, text, "Columns")
	assert.Equal(t, 60, strings.Count(text, "@corp.example.com"), "no address is cut")
	assert.LessOrEqual(t, render(t, auditLog(t, 20_000), plainIssue).Pages, 1100)
}

func TestPagesTurnForAWideTableAndBackAfterIt(t *testing.T) {
	turns := func(rows int) (turned []bool) {
		doc := auditLog(t, rows)
		doc.Reference = "log-7"
		doc.Sections = []evidence.Section{{Text: "before"}, {Heading: "Wide", Table: doc.Sections[0].Table}, {Text: "after"}}
		file := draw(t, doc, plainIssue)
		assert.Contains(t, pageTexts(t, file)[1], "Wide timestamp", "the heading goes with its table")
		for i, page := range wordBoxes(t, file) {
			requireTidy(t, page, i+1)
			assert.InDelta(t, page.Height-30, page.find(t, "Page").Bottom, 5, "the footer follows the page")
			turned = append(turned, page.Width > page.Height)
		}
		return turned
	}
	assert.Equal(t, []bool{false, true, false}, turns(15))
	assert.Equal(t, []bool{false, true}, turns(3), "what follows a short table shares its page")
}

func TestAnExhibitAfterATurnedPageIsUpright(t *testing.T) {
	doc := auditLog(t, 3)
	doc.Files = []evidence.File{{Name: "exhibit.pdf", Show: evidence.ShowAfter, Content: render(t, sample(t, "minimal"), plainIssue).PDF}}
	doc.Output.Order = []evidence.Block{evidence.SectionsBlock}
	pages := wordBoxes(t, draw(t, doc, plainIssue))
	assert.Greater(t, pages[0].Width, pages[0].Height)
	assert.Less(t, pages[len(pages)-1].Width, pages[len(pages)-1].Height)
}

func TestThePartsOfARowAreOnNeighbouringPages(t *testing.T) {
	const rows = 70
	for columns, farthest := range map[int]int{20: 0, 70: 1} {
		table := wideTable(columns, rows)
		for row := 0; row < rows; row += 3 { // so that the parts differ in height
			cells := table["rows"].(list)[row].(list)
			cells[row%columns] = fmt.Sprint(cells[row%columns], strings.Repeat("\nmore", row%7))
		}
		pageOf, found := map[[2]int]int{}, 0
		for page, text := range pageTexts(t, drawSections(t, members{"table": table})) {
			for _, cell := range regexp.MustCompile(`row(\d+)column(\d+);`).FindAllStringSubmatch(text, -1) {
				row, _ := strconv.Atoi(cell[1])
				column, _ := strconv.Atoi(cell[2])
				found++
				pageOf[[2]int{row, column}] = page
			}
		}
		require.Len(t, pageOf, rows*columns)
		require.Equal(t, rows*columns, found)
		for cell, page := range pageOf {
			if cell[1] > 0 {
				require.InDelta(t, page, pageOf[[2]int{cell[0], cell[1] - 1}], float64(farthest), "%v of %d columns", cell, columns)
			}
		}
	}
}

func TestAHeadTallerThanAPageIsNotRepeatedInParts(t *testing.T) {
	table := wideTable(20, 80)
	table["columns"].(list)[0] = strings.Repeat("tall\n", 60) + "end"
	text := allText(t, drawSections(t, members{"table": table}))
	assert.Equal(t, 60, strings.Count(text, "tall"))
	assert.Contains(t, text, "row79column19;")
}

func tableInParts(t *testing.T) *evidence.Document {
	return document(t, members{"title": "Parts", "language": "ar", "sections": list{members{"text": "x"}, members{"table": wideTable(20, 30)}}})
}

// BenchmarkLog shows that ten times the rows cost about ten times as much.
func BenchmarkLog(b *testing.B) {
	for _, count := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) { benchmarkRender(b, plainIssue, always(auditLog(b, count))) })
	}
}
