package picture

import (
	"bytes"
	"compress/zlib"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func groundOf(t *testing.T, content []byte) *color.Gray {
	t.Helper()
	require.NoError(t, Check(content))
	prepared, err := Prepare(content)
	require.NoError(t, err)
	return prepared.Ground
}

func TestOnlyWhiteInkGetsAGroundInEveryFormat(t *testing.T) {
	white, _ := filepath.Glob("testdata/ink/white*")
	navy, _ := filepath.Glob("testdata/ink/navy*")
	ordinary, _ := filepath.Glob("testdata/clear*")
	require.Len(t, white, 7)
	for _, path := range append(append(white, navy...), ordinary...) {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		if strings.Contains(path, "white") {
			assert.Equal(t, &darkGround, groundOf(t, content), path)
		} else {
			assert.Nil(t, groundOf(t, content), path)
		}
	}
}

func TestTheGroundSuitsTheInk(t *testing.T) {
	type box struct {
		color          color.Color
		x0, y0, x1, y1 int
	}
	white, black, silver := color.White, color.Black, color.Gray{Y: 0xcc}
	for name, c := range map[string]struct {
		want  *color.Gray
		boxes []box
	}{
		"an empty pad":                    {nil, nil},
		"opaque white":                    {nil, []box{{white, 0, 0, 100, 100}}},
		"white within a dark shape":       {nil, []box{{black, 10, 10, 90, 90}, {white, 20, 20, 80, 80}}},
		"black with a white fringe":       {nil, []box{{white, 9, 9, 21, 91}, {black, 10, 10, 20, 90}}},
		"black beside silver":             {nil, []box{{black, 10, 10, 20, 90}, {silver, 50, 10, 60, 90}}},
		"a faint shadow":                  {nil, []box{{color.NRGBA{A: 40}, 10, 10, 90, 90}}},
		"a screenshot with round corners": {nil, []box{{white, 3, 0, 97, 100}, {white, 0, 3, 100, 97}, {black, 10, 20, 60, 45}}},
		"white from edge to edge":         {&darkGround, []box{{white, 0, 45, 100, 55}}},
		"silver":                          {&darkGround, []box{{silver, 10, 10, 20, 90}}},
		"yellow":                          {&darkGround, []box{{color.NRGBA{R: 255, G: 255, A: 255}, 10, 10, 20, 90}}},
		"translucent white":               {&darkGround, []box{{color.NRGBA{R: 255, G: 255, B: 255, A: 100}, 10, 10, 20, 90}}},
		"white on an all but clear veil":  {&darkGround, []box{{color.NRGBA{A: 5}, 0, 0, 100, 100}, {white, 10, 10, 20, 90}}},
		"an emblem beside white letters":  {&darkGround, []box{{color.NRGBA{R: 250, G: 140, A: 255}, 0, 10, 40, 90}, {white, 50, 40, 90, 60}}},
		"white beside black":              {&midGround, []box{{black, 10, 10, 20, 90}, {white, 50, 10, 60, 90}}},
	} {
		for _, pad := range []draw.Image{image.NewNRGBA(image.Rect(0, 0, 100, 100)), image.NewNRGBA64(image.Rect(0, 0, 100, 100))} {
			for _, b := range c.boxes {
				draw.Draw(pad, image.Rect(b.x0, b.y0, b.x1, b.y1), image.NewUniform(b.color), image.Point{}, draw.Src)
			}
			var file bytes.Buffer
			require.NoError(t, png.Encode(&file, pad))
			assert.Equal(t, c.want, groundOf(t, file.Bytes()), name)
		}
	}
}

func TestUnfilterAgreesWithTheStandardDecoder(t *testing.T) {
	const side = 64
	random := rand.New(rand.NewPCG(1, 2))
	var data bytes.Buffer
	var got []pixel
	rows, above := zlib.NewWriter(&data), make([]pixel, side)
	for range side {
		filtered, row := []byte{byte(random.IntN(filterPaeth + 1))}, make([]pixel, side)
		for x := range row {
			row[x] = pixel(random.Uint32() * random.Uint32N(2))
			filtered = append(filtered, byte(row[x]), byte(row[x]>>8), byte(row[x]>>16), byte(row[x]>>24))
		}
		_, err := rows.Write(filtered)
		require.NoError(t, err)
		unfilter(filtered[0], row, above)
		got, above = append(got, row...), row
	}
	require.NoError(t, rows.Close())
	file := pngFile{header: []byte{0, 0, 0, side, 0, 0, 0, side, 8, pngColor | pngAlpha, 0, 0, 0}, data: data.Bytes()}
	decoded, err := png.Decode(bytes.NewReader(file.encoded().content))
	require.NoError(t, err)
	for i, p := range got {
		c := decoded.(*image.NRGBA).NRGBAAt(i%side, i/side)
		require.Equal(t, newPixel(c.R, c.G, c.B, c.A), p, "pixel %d", i)
	}
}
