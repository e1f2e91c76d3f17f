package pdf_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/benchmarks/documents"
	"vidimus/evidence"
	"vidimus/internal/pdffile"
	"vidimus/internal/testenv"
	"vidimus/pdf"
)

func TestASealedAuditTrailTakesAtMost36KB(t *testing.T) {
	seal, _ := newSealer(t)
	varier, err := documents.New("signing-audit", testenv.Sample(t, "signing-audit"), 1)
	require.NoError(t, err)
	for n := range 40 {
		assert.LessOrEqual(t, len(seal(render(t, parse(t, varier.Variation(n)), plainIssue).PDF)), 36_000)
	}
}

func orderLines(count int) members {
	random, items := rand.New(rand.NewPCG(1, 1)), []string{"Wool socks, grey", "Hat", "Blue scarf", "Gloves"}
	rows := make(list, count)
	for i := range rows {
		rows[i] = list{i, fmt.Sprintf("SKU-%08x", random.Uint32()), items[random.IntN(len(items))], float64(random.IntN(10_000)) / 100, i%2 == 0}
	}
	return members{"table": members{"columns": list{"Line", "Code", "Item", "Price", "Gift"}, "rows": rows}}
}

func TestATableOf100000CellsTakesAtMost3MB(t *testing.T) {
	seal, _ := newSealer(t)
	doc := document(t, members{"title": "Order", "sections": list{orderLines(20_000)}})
	assert.LessOrEqual(t, len(seal(render(t, doc, plainIssue).PDF)), 3_000_000)
}

func TestALongTableIsNeverHeldPlain(t *testing.T) {
	doc := document(t, members{"title": "Order", "sections": list{orderLines(100_000)}})
	render(t, sample(t, "signing-audit"), plainIssue) // unpacks the fonts
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	draft, err := renderer(t).Layout(nil, doc, plainIssue)
	require.NoError(t, err)
	runtime.GC()
	runtime.ReadMemStats(&after)
	out, err := draft.Finish()
	require.NoError(t, err)
	assert.Less(t, int(after.HeapAlloc)-int(before.HeapAlloc), 5*len(out.PDF)/2, "plain, its pages and tags are five times the file")
}

// longDocument has so many pages that some are written before their footers, with a paragraph and a table across them.
func longDocument(t *testing.T) *evidence.Document {
	return document(t, members{"title": "Long", "sections": list{
		members{"heading": "Lines", "text": strings.Repeat("line\n", 50*64)}, orderLines(40), members{"heading": "End", "text": "The end"},
	}})
}

func TestPagesThatAreWrittenEarlyGetTheirFooters(t *testing.T) {
	pages := pageTexts(t, draw(t, longDocument(t), plainIssue))
	require.Greater(t, len(pages), 64)
	for i, text := range pages {
		assert.True(t, strings.HasSuffix(text, fmt.Sprintf("%s Page %d of %d", testID, i+1, len(pages))), text)
	}
}

func TestEveryCellIsInItsRowInTheTags(t *testing.T) {
	const count = 700 // over many object streams, and pages that are written early
	rows := make(list, count)
	want := []string{"Document", "H1", "Table", "TR", "TH", "A", "TH", "B"}
	for i := range rows {
		rows[i] = list{fmt.Sprint("a", i), fmt.Sprint("b", i, "\n-\n-\n-\n-")}
		want = append(want, "TR", "TD", fmt.Sprint("a", i), "TD", fmt.Sprint("b", i))
	}
	file := draw(t, document(t, members{"title": "Title", "sections": list{members{"table": members{"columns": list{"A", "B"}, "rows": rows}}}}), plainIssue)
	got := regexp.MustCompile(`\b(Document|H1|Table|T[RHD]|[AB]|[ab]\d+)\b`).FindAllString(run(t, "pdfinfo", "-struct-text", file), -1)
	assert.Equal(t, want, got)
}

func TestFontsHoldOnlyTheGlyphsThatWereDrawn(t *testing.T) {
	boldWidths := func(title string) (count int) {
		file, err := pdffile.Open(render(t, document(t, members{"title": title}), plainIssue).PDF)
		require.NoError(t, err)
		page := file.Catalog().Get("Pages").Get("Kids").Items()[0].Resolve()
		for _, width := range page.Get("Resources").Get("Font").Get("T1").Get("Widths").Items() {
			count += min(width.Int(), 1)
		}
		return count
	}
	assert.Equal(t, boldWidths("Q")+3, boldWidths("QXZé"))
}

func TestADocumentThatPassesTheLimitIsRefusedWithItsCause(t *testing.T) {
	noise := make([]byte, pdf.MaxBytes/8)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	doc := document(t, members{"title": "Secret", "files": list{members{"name": "secret", "content": []byte("x")}}})
	doc.Files[0].Content = noise
	doc.Files = slices.Repeat(doc.Files, 8)
	_, err := renderer(t).Render(nil, doc, plainIssue)
	var tooLarge *pdf.TooLargeError
	require.ErrorAs(t, err, &tooLarge)
	assert.EqualError(t, err, "the PDF would pass 256 MiB: it had reached 256 MiB on page 1, and its embedded files took the most room")
}
