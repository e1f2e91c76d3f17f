package pdf_test

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

func blankImage(t *testing.T, width, height int) members {
	return members{"content": encodePNG(t, image.NewGray(image.Rect(0, 0, width, height))), "alt": "Blank"}
}

func TestAnImageIsDrawnSomewhatSmallerRatherThanLeaveAPageEmpty(t *testing.T) {
	for lines, pages := range map[int]int{1: 1, 20: 2} {
		section := members{"heading": "Phone", "text": strings.Repeat("Line\n", lines), "image": blankImage(t, 390, 844)}
		assert.Equal(t, pages, render(t, document(t, members{"title": "Order", "sections": list{section}}), plainIssue).Pages, lines)
	}
}

func TestTallImagesAfterATurnedTableAreOnAnUprightPage(t *testing.T) {
	cells := slices.Repeat([]string{"2026-03-04T08:30:00"}, 7)
	table, phone := members{"table": members{"columns": cells, "rows": list{cells}}}, members{"image": blankImage(t, 390, 844)}
	for _, sections := range []list{{table, phone}, {table, phone, phone}} {
		pages := wordBoxes(t, draw(t, document(t, members{"title": "Log", "sections": sections}), plainIssue))
		require.Len(t, pages, 2)
		assert.Greater(t, pages[0].Width, pages[0].Height)
		assert.Less(t, pages[1].Width, pages[1].Height)
	}
}

func TestAPaleSignatureIsBlackOnAFax(t *testing.T) {
	faxed := func(ink image.Image) string {
		party := members{"name": "Ann", "image": members{"content": encodePNG(t, ink)}}
		doc := document(t, members{"title": "Signed", "parties": list{party}, "output": members{"style": "fax"}})
		return run(t, "pdftoppm", "-gray", "-r", "50", draw(t, doc, plainIssue))
	}
	black, pale := faxed(signature(color.NRGBA{A: 255})), signature(color.NRGBA{R: 127, G: 179, B: 255, A: 255})
	assert.True(t, black == faxed(pale), "pale blue")
	assert.True(t, black == faxed(signature(color.NRGBA{R: 255, G: 255, B: 255, A: 255})), "white")

	pale.SetNRGBA(0, 0, color.NRGBA{R: 255, A: 255})
	dotted := signature(color.NRGBA{A: 255})
	dotted.SetNRGBA(0, 0, color.NRGBA{A: 255})
	assert.False(t, faxed(dotted) == faxed(pale), "two colours stay as they are")
}

func TestALogoMayBeAnSVGATIFFOrABMP(t *testing.T) {
	encoded := func(encode func(io.Writer, image.Image) error) []byte {
		var file bytes.Buffer
		require.NoError(t, encode(&file, image.NewGray(image.Rect(0, 0, 120, 60))))
		return file.Bytes()
	}
	for size, logo := range map[string][]byte{
		`31[12]\s+156`: []byte(`<svg viewBox="0 0 120 60"><path d="M0 0C99 0 0 60 120 60" stroke="navy" fill="red"/><circle cx="30" cy="30" r="25"/></svg>`),
		`120\s+60`:     encoded(bmp.Encode),
		`120 +60`:      encoded(func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }),
	} {
		issue := plainIssue
		issue.Brand.Logo = logo
		out := render(t, sample(t, "minimal"), issue)
		assert.Empty(t, out.Warnings)
		assert.Regexp(t, `image\s+`+size, run(t, "pdfimages", "-list", save(t, "logo.pdf", out.PDF)))
	}
}
