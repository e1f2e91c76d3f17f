package picture_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence/picture"
)

func TestEveryFormKeepsItsColoursAndItsPlaceWhenReduced(t *testing.T) {
	for _, name := range fixtures(t) {
		content := fixture(t, name)
		original := prepare(t, content)
		reducer, err := picture.NewReducer(content, original, 1)
		if name == "progressive-restarts.jpg" {
			assert.ErrorContains(t, err, "progressive and has restart markers")
			continue
		}
		require.NoError(t, err, name)
		stored, err := picture.Decode(content)
		require.NoError(t, err)

		for _, scale := range []float64{1, 0.67} {
			small := reducer.JPEG(scale, 95)
			assert.Equal(t, image.Pt(50, 34), image.Pt(small.Size()), name)
			assert.Equal(t, original.Orientation, small.Orientation, name)
			pixels, err := jpeg.Decode(bytes.NewReader(small.Data))
			require.NoError(t, err, name)
			for quarter := range 4 {
				at := func(in image.Image) []uint8 {
					size := in.Bounds().Size()
					c := color.RGBAModel.Convert(in.At(size.X*(1+quarter%2*2)/4, size.Y*(1+quarter/2*2)/4)).(color.RGBA)
					return []uint8{c.R + ^c.A, c.G + ^c.A, c.B + ^c.A} // on white
				}
				assert.InDeltaSlice(t, at(stored), at(pixels), 16, "%s, quarter %d", name, quarter)
			}
		}
		assert.Equal(t, 1, reducer.Lossless(0.0001).Height, name)
		assert.Equal(t, strings.Contains(reducer.JPEG(1, 50).Entries, "Gray"), stored.ColorModel() == color.GrayModel, name)
	}
}

func TestTheSizeOfAJPEGIsEstimatedClosely(t *testing.T) {
	content := jpegOf(t, photo(1501, 1003))
	reducer, err := picture.NewReducer(content, prepare(t, content), 1)
	require.NoError(t, err)
	assert.False(t, reducer.IsFlat())
	for _, scale := range []float64{1, 0.8} {
		assert.InEpsilon(t, reducer.JPEG(scale, 92).Bytes(), reducer.EstimateJPEG(scale, 92), 0.1)
	}
}

func TestAJPEGDecodedAtHalfItsSizeIsTheSamePicture(t *testing.T) {
	waves := image.NewRGBA(image.Rect(0, 0, 332, 220))
	for i := 0; i < len(waves.Pix); i += 4 {
		x, y := float64(i/4%332), float64(i/4/332)
		wave := 128 + 50*math.Sin(x*x/600+y/5) + 50*math.Cos(y*y/400)
		copy(waves.Pix[i:], []byte{byte(wave), byte(wave * x / 332), byte(wave * y / 220), 0xff})
	}
	files := map[string][]byte{"waves": jpegOf(t, waves)}
	for _, name := range []string{"baseline.jpg", "restarts.jpg", "grey.jpg", "rgb.jpg", "cmyk.jpg", "progressive.jpg"} {
		files[name] = fixture(t, name)
	}
	for name, content := range files {
		halved := func(maxScale float64) []byte {
			reducer, err := picture.NewReducer(content, prepare(t, content), maxScale)
			require.NoError(t, err)
			pixels, err := jpeg.Decode(bytes.NewReader(reducer.JPEG(0.5, 100).Data))
			require.NoError(t, err)
			if name != "waves" { // the others have an odd number of colour samples, which are spread differently
				grey := image.NewGray(pixels.Bounds())
				draw.Draw(grey, grey.Rect, pixels, image.Point{}, draw.Src)
				return grey.Pix
			}
			planes := pixels.(*image.YCbCr)
			return slices.Concat(planes.Y, planes.Cb, planes.Cr)
		}
		// At a hard edge the two filters differ.
		whole, half, sum := halved(1), halved(0.5), 0.0
		for i := range whole {
			sum += math.Abs(float64(whole[i]) - float64(half[i]))
		}
		assert.Less(t, sum/float64(len(whole)), 1.5, name)
	}
}
