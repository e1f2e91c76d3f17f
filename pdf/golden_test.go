package pdf_test

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	imagedraw "image/draw"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "golang.org/x/image/tiff"

	"vidimus/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden page images and the picture in the README")

func TestPagesLookAsApproved(t *testing.T) {
	for _, name := range testenv.SampleNames(t) {
		t.Run(name, func(t *testing.T) {
			issue := plainIssue
			if name == "signing-audit" {
				issue = brandedIssue(t)
			}
			comparePages(t, name, draw(t, sample(t, name), issue))
		})
	}
	t.Run("mirrored", func(t *testing.T) { comparePages(t, "mirrored", draw(t, fixture(t, "mirrored"), brandedIssue(t))) })
	// Its lines were found to look the same in Chromium, with the same fonts.
	t.Run("scripts", func(t *testing.T) { comparePages(t, "scripts", draw(t, fixture(t, "scripts"), plainIssue)) })
	t.Run("signers", func(t *testing.T) { comparePages(t, "signers", draw(t, threeSigners(t), brandedIssue(t))) })
	t.Run("log", func(t *testing.T) { comparePages(t, "log", draw(t, auditLog(t, 8), brandedIssue(t))) })
	if *update {
		file := draw(t, sample(t, "signing-audit"), brandedIssue(t))
		run(t, "pdftoppm", "-png", "-r", "110", "-singlefile", file, filepath.Join(testenv.Root(t), "docs", "images", "first-page"))
	}
}

// oversampling is how much finer than the golden images pages are drawn. Averaging that down leaves little of any
// one rasteriser's anti-aliasing.
const oversampling = 3

func comparePages(t *testing.T, name, file string) {
	dir := t.TempDir()
	run(t, "pdftoppm", "-tiff", "-gray", "-r", strconv.Itoa(72*oversampling), file, filepath.Join(dir, name))
	drawn, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range drawn {
		got := shrink(readGrey(t, filepath.Join(dir, entry.Name())), oversampling)
		golden := filepath.Join("testdata", "golden", strings.TrimSuffix(entry.Name(), ".tif")+".png")
		if *update {
			require.NoError(t, os.WriteFile(golden, encodePNG(t, sixteenGreys(got)), 0o644))
		}
		want := readGrey(t, golden)
		require.Equal(t, want.Rect, got.Rect)
		assert.Empty(t, differences(want, got), "%s differs at these points; look, and if it is right run with -update", golden)
	}
	goldens, err := filepath.Glob(filepath.Join("testdata", "golden", name+"-*"))
	require.NoError(t, err)
	assert.Len(t, drawn, len(goldens))
}

func readGrey(t *testing.T, path string) *image.Gray {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	picture, _, err := image.Decode(bytes.NewReader(content))
	require.NoError(t, err)
	if grey, ok := picture.(*image.Gray); ok {
		return grey
	}
	grey := image.NewGray(picture.Bounds())
	imagedraw.Draw(grey, grey.Rect, picture, image.Point{}, imagedraw.Src)
	return grey
}

// shrink averages each square of that side into one pixel.
func shrink(large *image.Gray, side int) *image.Gray {
	small := image.NewGray(image.Rectangle{Max: large.Rect.Max.Div(side)})
	for i := range small.Pix {
		corner, sum := large.PixOffset(i%small.Stride*side, i/small.Stride*side), 0
		for row := range side {
			for _, level := range large.Pix[corner+row*large.Stride:][:side] {
				sum += int(level)
			}
		}
		small.Pix[i] = uint8(sum / (side * side))
	}
	return small
}

func sixteenGreys(grey *image.Gray) image.Image {
	small := image.NewPaletted(grey.Rect, nil)
	for level := range 16 {
		small.Palette = append(small.Palette, color.Gray{Y: uint8(17 * level)})
	}
	for i, level := range grey.Pix {
		small.Pix[i] = uint8((int(level) + 8) / 17)
	}
	return small
}

// differences returns the first few places where the pages differ by more than anti-aliasing can explain.
func differences(want, got *image.Gray) (places []image.Point) {
	const side, tolerance = 2, 52
	want, got = shrink(want, side), shrink(got, side)
	for i := range want.Pix {
		if max(want.Pix[i], got.Pix[i])-min(want.Pix[i], got.Pix[i]) > tolerance && len(places) < 10 {
			places = append(places, image.Pt(i%want.Stride, i/want.Stride).Mul(side))
		}
	}
	return places
}
