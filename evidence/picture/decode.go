package picture

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"io"
)

// encoded is a file that must be decoded whole before it can be drawn.
type encoded struct {
	content     []byte
	decode      func(io.Reader) (image.Image, error)
	canvas      image.Point
	offset      image.Point // of an animation's first frame on the canvas
	lossy       bool
	orientation Orientation
}

func (e *encoded) size() image.Point { return e.canvas }

func (e *encoded) check() error {
	return e.withPixels(func(image.Image) error { return nil })
}

func (e *encoded) prepare() (picture Picture, err error) {
	err = e.withPixels(func(frame image.Image) error {
		if e.lossy && frame.Bounds().Size() == e.canvas {
			picture = photograph(frame)
		} else {
			picture = drawing(frame, e.canvas, e.offset)
		}
		return nil
	})
	picture.Orientation = e.orientation
	return picture, err
}

func (e *encoded) pixels() (whole image.Image, err error) {
	err = e.withPixels(func(frame image.Image) error {
		if whole = frame; frame.Bounds() != (image.Rectangle{Max: e.canvas}) {
			canvas := image.NewRGBA(image.Rectangle{Max: e.canvas})
			draw.Draw(canvas, frame.Bounds().Add(e.offset), frame, frame.Bounds().Min, draw.Src)
			whole = canvas
		}
		return nil
	})
	return whole, err
}

func (e *encoded) withPixels(use func(image.Image) error) error {
	frame, err := e.decode(bytes.NewReader(e.content))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	} else if err != nil {
		return err
	}
	return use(frame)
}

// photograph stores what was lossy to begin with as a JPEG; without loss it would take ten times the space.
func photograph(frame image.Image) (picture Picture) {
	size := frame.Bounds().Size()
	if translucent, ok := frame.(*image.NYCbCrA); ok {
		frame = &translucent.YCbCr
		mask := newPlane(size, 1)
		var ink inkSurvey
		pixels := make([]pixel, size.X)
		for y := range size.Y {
			for x, luma := range translucent.Y[y*translucent.YStride:][:size.X] {
				pixels[x] = newPixel(luma, luma, luma, translucent.A[y*translucent.AStride+x])
			}
			mask.setAlpha(pixels)
			ink.addRow(pixels)
			mask.write()
		}
		picture.Mask, picture.Ground = mask.finish(), ink.ground()
	}
	picture.Samples = jpegSamples(size, 3, encodeJPEG(frame, 92))
	return picture
}

// drawing stores a frame without loss, on a transparent canvas.
func drawing(frame image.Image, canvas, offset image.Point) Picture {
	count := 3
	if _, grey := frame.(*image.Gray); grey {
		count = 1
	}
	colors, mask := newPlane(canvas, count), newPlane(canvas, 1)
	pixelAt, bounds := pixelReader(frame), frame.Bounds()
	var ink inkSurvey
	pixels := make([]pixel, canvas.X)
	for y := range canvas.Y {
		for x := range canvas.X {
			var c color.NRGBA
			if at := image.Pt(x, y).Sub(offset); at.In(bounds) {
				c = pixelAt(at.X, at.Y)
			}
			if c.A == 0 {
				// Viewers blend hidden colours into the edges when they scale a picture; white matches the page.
				c = color.NRGBA{R: 0xff, G: 0xff, B: 0xff}
			}
			pixels[x] = newPixel(c.R, c.G, c.B, c.A)
		}
		ink.addRow(pixels)
		colors.setColors(pixels)
		mask.setAlpha(pixels)
		colors.write()
		mask.write()
	}
	picture := Picture{Samples: *colors.finish(), Mask: mask.finish(), Ground: ink.ground()}
	if !ink.transparent {
		picture.Mask = nil
	}
	return picture
}

// pixelReader avoids the allocation that image.Image's At makes for each pixel.
func pixelReader(frame image.Image) func(x, y int) color.NRGBA {
	switch frame := frame.(type) {
	case *image.NRGBA:
		return frame.NRGBAAt
	case *image.Paletted:
		var palette [256]color.NRGBA
		for i, entry := range frame.Palette {
			palette[i] = color.NRGBAModel.Convert(entry).(color.NRGBA)
		}
		return func(x, y int) color.NRGBA { return palette[frame.Pix[frame.PixOffset(x, y)]] }
	}
	wide := frame.(image.RGBA64Image) // as every image of the standard library is
	return func(x, y int) color.NRGBA {
		c := wide.RGBA64At(x, y)
		if c.A == 0 {
			return color.NRGBA{}
		}
		straight := func(sample uint16) uint8 { return uint8(uint32(sample) * 0xffff / uint32(c.A) >> 8) }
		return color.NRGBA{R: straight(c.R), G: straight(c.G), B: straight(c.B), A: uint8(c.A >> 8)}
	}
}
