package pdf_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
