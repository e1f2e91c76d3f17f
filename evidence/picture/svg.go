package picture

import (
	"bytes"
	"errors"
	"image"
	"io"
	"math"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
	"golang.org/x/image/math/fixed"
)

const maxSVGBytes = 2 << 20

var errTooComplex = unsupportedError("that is too complex, or reaches too far outside its own box; convert it to PNG")

// svgFile is a drawing that is turned into pixels. Nothing of the SVG itself goes into the PDF.
type svgFile struct {
	encoded
	icon  *oksvg.SvgIcon
	shown image.Point
	work  int // in pixels' worth
}

func readSVG(content []byte) (_ file, err error) {
	if len(content) > maxSVGBytes {
		return nil, unsupportedError("that passes the limit of 2 MiB; convert it to PNG")
	}
	defer recoverSVG(&err)
	clean, err := sanitizeSVG(content)
	if err != nil {
		return nil, err
	}
	f := &svgFile{}
	if f.icon, err = oksvg.ReadIconStream(bytes.NewReader(clean.markup), oksvg.StrictErrorMode); err != nil {
		return nil, err
	}

	// Three pixels for one are 288 to the inch. A small drawing may be a logo, which is enlarged.
	longest := max(clean.width, clean.height)
	density := min(max(3*longest, 800), 2400) / longest
	width, height := density*clean.width, density*clean.height
	f.encoded = encoded{decode: f.rasterize, canvas: image.Pt(int(math.Ceil(width)), int(math.Ceil(height)))}
	f.shown = image.Pt(min(int(math.Ceil(clean.width)), f.canvas.X), min(int(math.Ceil(clean.height)), f.canvas.Y))

	// The library scales the width of strokes only under a transform that is uneven, however slightly.
	const uneven = 1 + 1e-6
	box := clean.viewBox
	scale := min(width/box[2], height/box[3])
	f.icon.Transform = rasterx.Identity.Translate(width/2, height/2).Scale(scale, scale*uneven).Translate(-box[0]-box[2]/2, -box[1]-box[3]/2)

	const perByte = 10 // of parsing
	meter := &workMeter{canvas: image.Rectangle{Max: f.canvas}, work: f.canvas.X*f.canvas.Y + perByte*(len(clean.markup)+clean.applied), linesLeft: 10_000 + 50*len(content)}
	f.icon.Draw(rasterx.NewDasher(f.canvas.X, f.canvas.Y, meter), 1)
	f.work = meter.work
	return f, nil
}

func (f *svgFile) rasterize(io.Reader) (_ image.Image, err error) {
	defer recoverSVG(&err)
	pixels := image.NewRGBA(image.Rectangle{Max: f.canvas})
	f.icon.Draw(rasterx.NewDasher(f.canvas.X, f.canvas.Y, rasterx.NewScannerGV(f.canvas.X, f.canvas.Y, pixels, pixels.Rect)), 1)
	return pixels, nil
}

func (f *svgFile) prepare() (Picture, error) {
	picture, err := f.encoded.prepare()
	picture.Shown = f.shown
	return picture, err
}

// recoverSVG turns a panic into an error. The library panics on some malformed values, and a workMeter to stop it.
func recoverSVG(err *error) {
	switch cause := recover().(type) {
	case nil:
	case unsupportedError:
		*err = cause
	default:
		*err = errors.New("a colour or a shape is malformed")
	}
}

// workMeter is a [rasterx.Scanner] that paints nothing. It adds up what painting would take, and stops at the limit.
type workMeter struct {
	canvas, shape   image.Rectangle
	pen             image.Point
	work, linesLeft int
}

func (m *workMeter) Start(to fixed.Point26_6) {
	const perLine, farthest = 8, 1 << 15
	m.pen = image.Pt(to.X.Floor(), to.Y.Floor())
	m.shape = m.shape.Union(image.Rectangle{Min: m.pen, Max: m.pen.Add(image.Pt(1, 1))})
	if m.linesLeft--; m.linesLeft < 0 || !m.pen.In(m.canvas.Inset(-farthest)) {
		panic(errTooComplex)
	}
	m.add(perLine)
}

func (m *workMeter) Line(to fixed.Point26_6) {
	from := m.pen
	m.Start(to)
	crossed := image.Rectangle{Min: from, Max: m.pen}.Canon()
	m.add(crossed.Dx() + crossed.Dy())
}

func (m *workMeter) Draw() {
	painted := m.shape.Intersect(m.canvas)
	m.add(painted.Dx() * painted.Dy())
}

func (m *workMeter) add(work int) {
	if m.work += work; m.work > MaxPixels {
		panic(errTooComplex)
	}
}

func (m *workMeter) Clear()                           { m.shape = image.Rectangle{} }
func (*workMeter) GetPathExtent() fixed.Rectangle26_6 { return fixed.Rectangle26_6{} }
func (*workMeter) SetBounds(int, int)                 {}
func (*workMeter) SetColor(any)                       {}
func (*workMeter) SetWinding(bool)                    {}
func (*workMeter) SetClip(image.Rectangle)            {}
