package picture_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence/picture"
)

// photo returns a gradient with a camera's grain.
func photo(width, height int) *image.NRGBA {
	random := rand.New(rand.NewPCG(1, 2))
	photo := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := 0; i < len(photo.Pix); i += 4 {
		x, y, grain := i/4%width, i/4/width, random.IntN(12)
		copy(photo.Pix[i:], []byte{byte(200*x/width + grain), byte(200*y/height + grain), byte(90 + grain), 0xff})
	}
	return photo
}

func jpegOf(t testing.TB, pixels image.Image) []byte {
	var content bytes.Buffer
	require.NoError(t, jpeg.Encode(&content, pixels, &jpeg.Options{Quality: 92}))
	return content.Bytes()
}

func TestAJPEGMustHoldItsLastBlock(t *testing.T) {
	for name, content := range map[string][]byte{
		"photo": jpegOf(t, photo(333, 222)), "progressive": fixture(t, "progressive-restarts.jpg"),
		"grainy progressive": fixture(t, "grainy.jpeg"), "restarts": fixture(t, "restarts.jpg"),
	} {
		require.NoError(t, picture.Check(content), name)
		lastByte := len(content) - 3
		assert.ErrorContains(t, picture.Check(append(content[:lastByte], 0xff, 0xd9)), "fewer pixels", name)
	}
}

func TestAJPEGThatClaimsToBeLargeTakesNoMemory(t *testing.T) {
	content := fixture(t, "progressive.jpg")
	copy(content[bytes.Index(content, []byte{0xff, 0xc2})+5:], "\x1b\x58\x1b\x58") // 7000 × 7000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.ErrorContains(t, picture.Check(content), "fewer pixels")
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func BenchmarkTwelveMegapixels(b *testing.B) {
	pixels := photo(4000, 3000)
	pngOf := func() []byte {
		var content bytes.Buffer
		require.NoError(b, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&content, pixels))
		return content.Bytes()
	}
	run := func(name string, content []byte) {
		b.Run(name+"/check", func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				require.NoError(b, picture.Check(content))
			}
		})
		b.Run(name+"/prepare", func(b *testing.B) {
			for b.Loop() {
				_, err := picture.Prepare(content)
				require.NoError(b, err)
			}
		})
	}
	run("JPEG", jpegOf(b, pixels))
	run("PNG", pngOf())
	pixels.Pix[3] = 0
	run("PNG with alpha", pngOf())
}
