package pdf_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/pdf/flow"
)

var seeds = flag.Uint64("seeds", 8, "how many random documents to draw")

// generator makes a random document, and remembers the texts that it put in.
type generator struct {
	*rand.Rand
	texts []string
}

func newGenerator(seed uint64) *generator { return &generator{Rand: rand.New(rand.NewPCG(seed, 0))} }

var oddWords = []string{
	"(", ")", "\\", ") Tj ET", "endstream", "<</Type/Page>>", "%PDF-1.7", signerMarker, "\t", "\n", "\r\n", "\x00", "\u202e", "\u200f", "\ufeff", "\ue000",
	"Ελένη", "Примеров", "محمد", "נועה", "लक्ष्मी", "கார்த்திக்", "น้ำทิพย์", "確認並簽署", "𠮷田", "김민준", "👍", "office", "e\u0301", "219.90",
}

func (g *generator) word() string {
	switch kind := g.IntN(100); {
	case kind < 20:
		return oddWords[g.IntN(len(oddWords))]
	case kind < 24:
		return string(rune(g.IntN(unicode.MaxRune) >> g.IntN(12)))
	case kind < 25:
		return strings.Repeat("W", 20+g.IntN(100))
	}
	return strconv.FormatUint(g.Uint64()>>(20+g.IntN(44)), 36)
}

func (g *generator) text() string {
	words := []string{"t" + strconv.Itoa(len(g.texts))}
	for range g.IntN(1 << g.IntN(5)) {
		words = append(words, g.word())
	}
	if g.IntN(80) == 0 {
		words = append(words, strings.Repeat("tall\n", 70)+"end")
	}
	g.texts = append(g.texts, strings.Join(words, " "))
	return g.texts[len(g.texts)-1]
}

func (g *generator) some(most int, one func() any) list {
	made := list{}
	for range g.IntN(most + 1) {
		made = append(made, one())
	}
	return made
}

func (g *generator) facts() list {
	return g.some(5, func() any { return members{"label": g.text(), "value": g.text()} })
}

func (g *generator) table() members {
	row := func(columns int) (cells list) {
		for range columns {
			cells = append(cells, g.text())
		}
		return cells
	}
	columns := 1 + g.IntN(1<<g.IntN(5))
	return members{"columns": row(columns), "rows": g.some(5, func() any { return row(columns) })}
}

func (g *generator) document(image members) members {
	pick := func(choices ...string) string { return choices[g.IntN(len(choices))] }
	return members{
		"title": g.text(), "summary": g.text(), "reference": g.text(), "facts": g.facts(),
		"language": pick("en", "de", "ru", "ar", "he", "ja"), "paper": pick("A4", "Letter"),
		"output":  members{"style": pick("screen", "screen", "fax"), "order": list{pick("facts", "parties", "events", "sections")}},
		"parties": g.some(5, func() any { return members{"name": g.text(), "role": g.text(), "facts": g.facts(), "image": image} }),
		"files":   g.some(2, func() any { return members{"name": g.text(), "content": []byte("x")} }),
		"checks": g.some(3, func() any {
			return members{"name": g.text(), "result": pick("passed", "failed", "unknown", "not_applicable"), "detail": g.text()}
		}),
		"events": g.some(8, func() any {
			return members{"at": "2026-11-16T08:02:11.123456789Z", "actor": g.text(), "action": g.text(), "detail": g.text()}
		}),
		"sections": g.some(3, func() any {
			return members{"heading": g.text(), "text": g.text(), "facts": g.facts(), "table": g.table(), "image": image}
		}),
	}
}

func TestRandomDocumentsAreDrawnWhole(t *testing.T) {
	seal, _ := newSealer(t)
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := newGenerator(seed)
			doc, issue := document(t, g.document(members{"content": logo(t)})), brandedIssue(t)
			issue.Client, issue.Brand.Name, issue.Sealer = g.text(), g.text(), g.text()
			file := save(t, "random.pdf", seal(render(t, doc, issue).PDF))

			require.NoError(t, testenv.CheckWithPdfsig(t, file))
			requireTexts(t, file, g.texts)
			for i, page := range wordBoxes(t, file) {
				requireTidy(t, page, i+1)
			}
		})
	}
}

var (
	drawnCode = regexp.MustCompile(`\[U\+([0-9A-F]{4,6})\]`)
	tagName   = regexp.MustCompile(`(?m)^ *[^ "].*$`)
)

// requireTexts finds each text in what poppler extracts. Poppler gives right-to-left text in an order of its own and
// weaves a broken cell in with its neighbours, so every character is counted on the pages, and the order of the
// ASCII texts is checked by way of the tags.
func requireTexts(t *testing.T, file string, texts []string) {
	counts := map[rune]int{}
	for _, r := range visible(allText(t, file)) {
		counts[r]++
	}
	tagged := tagName.ReplaceAllString(run(t, "pdfinfo", "-struct-text", file), "")
	tagged = visible(strings.ReplaceAll(tagged, `"`, ""))
	for _, text := range texts {
		for _, r := range visible(text) {
			counts[r]--
			require.False(t, counts[r] < 0, "%U of %q is missing", r, text)
		}
		if !strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r == '"' }) {
			require.True(t, strings.Contains(tagged, visible(text)), "%q is missing", text)
		}
	}
}

// visible turns each drawn code back into its character, and drops white space and the marks that have no shape.
func visible(text string) string {
	text = drawnCode.ReplaceAllStringFunc(strings.Join(strings.Fields(text), ""), func(code string) string {
		r, _ := strconv.ParseInt(code[3:len(code)-1], 16, 32)
		return string(rune(r))
	})
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, text)
}

// requireTidy checks that words stay inside the margins, or in the footer, and clear of each other.
func requireTidy(t *testing.T, p page, number int) {
	const tolerance = 0.5
	top := float64(flow.Margin)
	if number == 1 {
		top = flow.FirstMargin
	}
	for i, w := range p.Words {
		// A box is as tall as its font's tallest glyph. Its middle is where the letters are.
		middle := (w.Top + w.Bottom) / 2
		inFooter := middle > p.Height-50 && middle < p.Height-25
		if w.Left < flow.Margin-tolerance || w.Right > p.Width-flow.Margin+tolerance || middle < top || middle > p.Height-flow.BottomMargin && !inFooter {
			t.Fatalf("page %d: %+v is outside the margins", number, w)
		}
		for _, other := range p.Words[:i] {
			if min(w.Right, other.Right)-max(w.Left, other.Left) > tolerance && math.Abs(middle-(other.Top+other.Bottom)/2) < 7 {
				t.Fatalf("page %d: %+v overlaps %+v", number, w, other)
			}
		}
	}
}
