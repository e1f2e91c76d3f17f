package picture_test

import (
	"bytes"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence/picture"
)

func TestAJPEGNeedsEveryPixelButNoEndMarker(t *testing.T) {
	for _, name := range []string{"baseline.jpg", "restarts.jpg", "progressive.jpg", "grainy.jpeg", "cmyk.jpg"} {
		whole := fixture(t, name)
		unmarked := whole[: len(whole)-2 : len(whole)-2]
		assert.Equal(t, prepare(t, whole), prepare(t, unmarked), name)
		withTrailer := prepare(t, append(unmarked, "\x00\x00\x01\x0a\x0e\x00\x00\x00PRIVATE\xff\xc3 data of the phone"...))
		assert.NotContains(t, string(withTrailer.Data), "PRIVATE", name)
		for length := range len(unmarked) {
			require.Error(t, picture.Check(whole[:length]), "%s cut to %d bytes", name, length)
		}
	}
}

func TestATIFFLosesNoPage(t *testing.T) {
	assert.ErrorContains(t, picture.Check(fixture(t, "two-pages.refused")), "is a TIFF with several pages")
}

func TestABMPWithPaddingForAlphaIsOpaque(t *testing.T) {
	content := fixture(t, "clear.bmp")
	for i := range 50 * 34 {
		content[len(content)-1-4*i] = 0
	}
	assert.Nil(t, prepare(t, content).Mask)
}

func svg(shapes string) []byte {
	return []byte(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 400 140">` + shapes + `</svg>`)
}

func TestAnSVGsStrokesHaveTheirWidth(t *testing.T) {
	for shapes, want := range map[string]int{
		`<path d="M0 70H400" stroke="black"/>`:                                                    1,
		`<line x2="400" y1="70" y2="70" stroke="black" stroke-width="4px"/>`:                      4,
		`<g transform="scale(5)" stroke-width="2"><polyline points="0 9 80 9" stroke="red"/></g>`: 10,
	} {
		pixels, err := picture.Decode(append([]byte("\ufeff\n"), svg(shapes)...))
		require.NoError(t, err)
		require.Equal(t, image.Pt(1200, 420), pixels.Bounds().Size())
		ink := 0
		for y := range 420 {
			ink += int(color.AlphaModel.Convert(pixels.At(600, y)).(color.Alpha).A)
		}
		assert.InDelta(t, 3*want, float64(ink)/0xff, 0.3, shapes)
	}
}

func TestSpellingsOfAnSVGGiveOnePicture(t *testing.T) {
	for written, plain := range map[string]string{
		`<rect y="50%" width="100%" height="25%" fill="rgb(9,9,9)"/>`: `<rect y="70" width="400" height="35" fill="#090909"/>`,
		`<path d="M99 20a50 50 0 100 1E+2 50 50 0 00.5-100z"/>`:       `<path d="M 99 20 a 50 50 0 1 0 0 100 a 50 50 0 0 0 0.5 -100 z"/>`,
	} {
		assert.Equal(t, prepare(t, svg(plain)), prepare(t, svg(written)), written)
	}
}

func TestAnSVGWithAPartThatWouldBeLeftOutIsRefused(t *testing.T) {
	for shapes, cause := range map[string]string{
		`<text>Sam</text>`:                                     "a <text> element",
		`<image xlink:href="signature.png"/>`:                  "a <image> element",
		`<script>draw()</script>`:                              "a <script> element",
		`<use href="#a"/>`:                                     "a <use> element",
		`<svg/>`:                                               "a <svg> element",
		`<path d="M0 0H9"><animate/></path>`:                   "a <animate> element",
		`<g onload="draw()"/>`:                                 "onload=",
		`<rect width="9" height="9" fill="url(#a)"/>`:          "a reference in fill",
		`<rect width="5em" height="9"/>`:                       `width="5em"`,
		`<path d="M0 0H9" style="stroke-dasharray: 2"/>`:       "stroke-dasharray",
		`<path d="M0 0H9V9z" fill-rule="evenodd"/>`:            "evenodd",
		`<style>@import "more.css";</style>`:                   "styles other than",
		`<path d="M0 0H9"/><style>.a { fill: red }</style>`:    "styles other than",
		`<path d="M0 0X9"/>`:                                   "does not decode",
		`<path d="M0 0H9" fill="rgb(,,)"/>`:                    "malformed",
		`<title>&outside;</title>`:                             "does not decode",
		strings.Repeat("<g>", 99) + strings.Repeat("</g>", 99): "too complex",
	} {
		assert.ErrorContains(t, picture.Check(svg(shapes)), cause, shapes)
	}
	assert.ErrorContains(t, picture.Check([]byte("<html></html>")), "other markup")
	assert.ErrorContains(t, picture.Check([]byte("<svg/>")), "has no size")
}

func TestAnSVGsCostIsKnownBeforeItIsDrawn(t *testing.T) {
	const cover, canvas = `<rect width="400" height="140"/>`, 1200 * 420
	header, err := picture.Measure(svg(strings.Repeat(cover, 20)))
	require.NoError(t, err)
	assert.InEpsilon(t, 21*canvas, header.Pixels, 0.05)

	for _, content := range [][]byte{
		svg(strings.Repeat(cover, 200)),
		svg(`<path d="M0 0V9999999" stroke="black"/>`),
		svg(`<path stroke="black" d="M0 0` + strings.Repeat("t0 900 0-900", 500) + `"/>`),
	} {
		_, err := picture.Measure(content)
		assert.ErrorContains(t, err, "too complex")
	}
	_, err = picture.Measure(append(svg(""), bytes.Repeat([]byte(" "), 2<<20)...))
	assert.ErrorContains(t, err, "limit of 2 MiB")
}
