package pdf_test

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/pdf"
)

func asPreview(issue pdf.Issue) pdf.Issue {
	issue.Preview, issue.ID = true, pdf.PreviewID
	return issue
}

func TestAPreviewHasThePagesOfItsEvidence(t *testing.T) {
	issue := brandedIssue(t)
	issue.ID = strings.Repeat("7", len(pdf.PreviewID))
	for language := range strings.FieldsSeq("en it ru de fr es pt pl nl tr ar zh zh-Hant ja") {
		for _, style := range []string{"screen", "fax"} {
			doc := document(t, members{"title": "Landmark", "language": language, "output": members{"style": style}})
			real, preview := wordBoxes(t, draw(t, doc, issue)), wordBoxes(t, draw(t, doc, asPreview(issue)))
			assert.Equal(t, real[0].find(t, "Landmark"), preview[0].find(t, "Landmark"), "%s %s", language, style)
		}
	}
}

func TestAPreviewClaimsNoSeal(t *testing.T) {
	file := draw(t, sample(t, "signing-audit"), asPreview(brandedIssue(t)))
	text := allText(t, file)
	assert.Contains(t, text, "This is a preview. It has no seal")
	assert.NotContains(t, text, "Sealed evidence")
	assert.NotContains(t, text, "seal on this file proves")
}

func TestEveryPageOfAPreviewIsMarked(t *testing.T) {
	contract := render(t, document(t, members{"title": "Contract"}), plainIssue).PDF
	for name, second := range map[string]string{"continued": "after", "copied": "before"} {
		doc := document(t, members{"title": "Lease", "output": members{"stamp": true}, "files": list{
			members{"name": "a.pdf", "content": contract, "show": "before"}, members{"name": "b.pdf", "content": contract, "show": second},
		}})
		assert.Equal(t, []bool{false, false, false}, redPages(t, draw(t, doc, plainIssue)), name)
		assert.Equal(t, []bool{true, true, true}, redPages(t, draw(t, doc, asPreview(plainIssue))), name)
	}
}

// redPages tells which pages have red in both their upper right and their lower left quarter.
func redPages(t *testing.T, file string) (marked []bool) {
	dir := t.TempDir()
	run(t, "pdftoppm", "-png", "-r", "40", file, filepath.Join(dir, "page"))
	pages, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	for _, path := range pages {
		content, err := os.Open(path)
		require.NoError(t, err)
		page, err := png.Decode(content)
		require.NoError(t, err)
		require.NoError(t, content.Close())
		size, red := page.Bounds().Size(), map[[2]int]bool{}
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			if r, g, _, _ := page.At(x, y).RGBA(); r > g+0x1800 {
				red[[2]int{2 * x / size.X, 2 * y / size.Y}] = true
			}
		}
		marked = append(marked, red[[2]int{1, 0}] && red[[2]int{0, 1}])
	}
	return marked
}
