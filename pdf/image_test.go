package pdf_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	xdraw "golang.org/x/image/draw"
)

func TestARepeatedImageIsEmbeddedOnce(t *testing.T) {
	section := members{"image": members{"content": encodePNG(t, image.NewGray(image.Rect(0, 0, 50, 50)))}}
	out := render(t, document(t, members{"title": "Twice", "sections": list{section, section}}), plainIssue)
	assert.Equal(t, 1, strings.Count(string(out.PDF), "/Subtype/Image"))
	assert.Equal(t, 2, strings.Count(allText(t, save(t, "twice.pdf", out.PDF)), "Submitted image"))
}

func TestALargeLogoDoesNotWeighOnEveryFile(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 900, 900))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	issue := plainIssue
	issue.Brand.Logo = encodePNG(t, noise)
	out := render(t, sample(t, "minimal"), issue)
	assert.Less(t, len(out.PDF), len(issue.Brand.Logo)/10)
	assert.Regexp(t, `image\s+156\s+156 `, run(t, "pdfimages", "-list", save(t, "logo.pdf", out.PDF)))
}

func TestAStoredLogoThatCannotBeDrawnIsLeftOut(t *testing.T) {
	issue := brandedIssue(t)
	issue.Brand.Logo = issue.Brand.Logo[:100]
	for range 2 { // the second time from the cache
		out := render(t, sample(t, "minimal"), issue)
		require.Len(t, out.Warnings, 1)
		assert.Contains(t, out.Warnings[0], "The logo is left out")
		assert.NotContains(t, string(out.PDF), "/Subtype/Image")
		assert.Contains(t, allText(t, save(t, "plain.pdf", out.PDF)), issue.Brand.Name)
	}
}

func TestAPhotoTakenSidewaysIsDrawnUpright(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 256, 128))
	for i := range stored.Pix {
		if i%stored.Stride >= 128 {
			stored.Pix[i] = 0xa0 // black on the left, grey on the right
		}
	}
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, stored, nil))
	const turnClockwise = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	photo := slices.Insert(file.Bytes(), 2, []byte(turnClockwise)...)

	drawn := drawSections(t, members{"image": members{"content": photo}})
	caption := wordBoxes(t, drawn)[0].find(t, "image")
	run(t, "pdftoppm", "-png", "-r", "72", "-singlefile", drawn, drawn)
	page := readGrey(t, drawn+".png")
	assert.InDelta(t, 0, page.GrayAt(100, int(caption.Top)-150).Y, 5)
	assert.InDelta(t, 0xa0, page.GrayAt(100, int(caption.Top)-50).Y, 5)
	assert.InDelta(t, 0xff, page.GrayAt(200, int(caption.Top)-50).Y, 5)
}

// signature is a wavy stroke with soft edges on a transparent ground, as a signature pad draws it.
func signature(ink color.NRGBA) *image.NRGBA {
	pad := image.NewNRGBA(image.Rect(0, 0, 400, 140))
	for y := range 140 {
		for x := 20; x < 380; x++ {
			if distance := math.Abs(float64(y-70) - 40*math.Sin(float64(x)/15)); distance < 6 {
				pad.SetNRGBA(x, y, color.NRGBA{R: ink.R, G: ink.G, B: ink.B, A: uint8(255 * min(1, 6-distance))})
			}
		}
	}
	return pad
}

func TestWhiteInkIsDrawnOnADarkGround(t *testing.T) {
	white := encodePNG(t, signature(color.NRGBA{R: 255, G: 255, B: 255}))
	large := image.NewNRGBA(image.Rect(0, 0, 1600, 560))
	xdraw.BiLinear.Scale(large, large.Rect, signature(color.NRGBA{R: 255, G: 255, B: 255}), image.Rect(0, 0, 400, 140), xdraw.Src, nil)
	for name, c := range map[string]struct {
		content members
		logo    []byte
	}{
		"party":        {content: members{"title": "T", "parties": list{members{"name": "N", "image": white}}}},
		"section":      {content: members{"title": "T", "sections": list{members{"image": white}}}},
		"logo":         {members{"title": "T"}, white},
		"reduced logo": {members{"title": "T"}, encodePNG(t, large)},
	} {
		issue := plainIssue
		issue.Brand.Logo = c.logo
		drawn := draw(t, document(t, c.content), issue)
		run(t, "pdftoppm", "-png", "-r", "144", "-singlefile", drawn, drawn)
		page := readGrey(t, drawn+".png")
		const ground = 0x30
		crossings := 0 // of the stroke by a row that is otherwise ground
		for row := range slices.Chunk(page.Pix, page.Stride) {
			count := 0
			for x := bytes.IndexByte(row, ground) + 1; x < bytes.LastIndexByte(row, ground); x++ {
				if row[x] > 0xc0 && row[x-1] <= 0xc0 {
					count++
				}
			}
			if bytes.Count(row, []byte{ground}) > 80 {
				crossings = max(crossings, count)
			}
		}
		assert.GreaterOrEqual(t, crossings, 7, name)
	}
}

func BenchmarkSignature(b *testing.B) {
	party := members{"name": "N", "image": encodePNG(b, signature(color.NRGBA{R: 20, G: 30, B: 110}))}
	benchmarkRender(b, plainIssue, always(document(b, members{"title": "Signed", "parties": list{party}})))
}
