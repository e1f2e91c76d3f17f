package picture_test

import (
	"bytes"
	"encoding/binary"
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

func TestATIFFsStripsCannotAllBeTheSameData(t *testing.T) {
	const rows, short, long, lists = 100, 3, 4, 8 + 2 + 7*12 + 4
	content := []byte("II*\x00\x08\x00\x00\x00\x07\x00")
	put := func(values ...uint32) { content, _ = binary.Append(content, binary.LittleEndian, values) }
	put(256|short<<16, 1, 200, 257|short<<16, 1, rows, 258|short<<16, 1, 8, 262|short<<16, 1, 1)
	put(273|long<<16, rows, lists, 278|short<<16, 1, 1, 279|long<<16, rows, lists+4*rows, 0)
	put(make([]uint32, rows)...)
	for range rows {
		put(200)
	}
	assert.ErrorContains(t, picture.Check(content), "strips claim more data")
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
		`<rect y="50%" width="100%" height="25%" fill="rgb(9,9,9)"/>`:                                                       `<rect y="70" width="400" height="35" fill="#090909"/>`,
		`<path d="M99 20a50 50 0 100 1E+2 50 50 0 00.5-100z"/>`:                                                             `<path d="M 99 20 a 50 50 0 1 0 0 100 a 50 50 0 0 0 0.5 -100 z"/>`,
		`<rect width="100%" height="100%" fill="rgba(0,0,0,0)"/><circle r="50"/>`:                                           `<circle r="50"/>`,
		`<circle r="50" fill="rgba(0, 0, 128, 0.4)" fill-opacity="50%"/>`:                                                   `<circle r="50" fill="navy" fill-opacity="0.2"/>`,
		`<circle r="50" color="rgba(255,0,0,0.4)" stroke="currentcolor"/>`:                                                  `<circle r="50" stroke="red" stroke-opacity="0.4"/>`,
		`<circle r="50" opacity="1.5"/>`:                                                                                    `<circle r="50"/>`,
		`<circle r="50" stroke="red" style="paint-order:markers fill stroke;stop-color:#000;-inkscape-stroke:none"/>`:       `<circle r="50" stroke="red"/>`,
		`<circle r="50" style="line-height:1.25;-inkscape-font-specification:Sans;letter-spacing:0px;paint-order:stroke"/>`: `<circle r="50"/>`,
	} {
		assert.Equal(t, prepare(t, svg(plain)), prepare(t, svg(written)), written)
	}
}

func TestAnSVGsClearBackgroundHidesNothing(t *testing.T) {
	drawing := svg(`<circle r="50"/>`)
	for _, ground := range []string{"rgba(0, 0, 0, 0)", "transparent", "none"} {
		styled := bytes.Replace(drawing, []byte("viewBox"), []byte(`style="background: `+ground+`" viewBox`), 1)
		assert.Equal(t, prepare(t, drawing), prepare(t, styled), ground)
	}
}

func TestAnSVGWithAPartThatWouldBeLeftOutIsRefused(t *testing.T) {
	for shapes, cause := range map[string]string{
		`<circle r="9" stroke="red" paint-order="stroke"/>`:  "paint-order",
		`<path d="M0 0H1" stroke="red" stroke-width=".01"/>`: "stroke-width",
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
		svg(`<style>.a{font-family:` + strings.Repeat("x", 200) + `;display:none}</style>` + strings.Repeat(`<g class="a a a a a a a a"/>`, 3000)),
		svg(`<path d="M0 0V9999999" stroke="black"/>`),
		svg(`<path stroke="black" d="M0 0` + strings.Repeat("t0 900 0-900", 500) + `"/>`),
	} {
		_, err := picture.Measure(content)
		assert.ErrorContains(t, err, "too complex")
	}
	_, err = picture.Measure(append(svg(""), bytes.Repeat([]byte(" "), 2<<20)...))
	assert.ErrorContains(t, err, "limit of 2 MiB")
}
