package picture_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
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
		reducer, err := picture.NewReducer(content, original)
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
	reducer, err := picture.NewReducer(content, prepare(t, content))
	require.NoError(t, err)
	assert.False(t, reducer.IsFlat())
	for _, scale := range []float64{1, 0.8} {
		assert.InEpsilon(t, reducer.JPEG(scale, 92).Bytes(), reducer.EstimateJPEG(scale, 92), 0.1)
	}
}
