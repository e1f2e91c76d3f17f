package picture

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
)

// Reducer makes smaller copies of a picture. They are opaque, and are drawn at the size of the original.
type Reducer struct {
	original Picture
	grids    []grid // one of grey or RGBA, or three of Y, Cb and Cr
}

// NewReducer decodes the file from which Prepare made original, for copies at a scale of at most maxScale.
func NewReducer(content []byte, original Picture, maxScale float64) (*Reducer, error) {
	if _, f, err := open(content); err == nil && maxScale <= 0.5 {
		if photo, ok := f.(*jpegFile); ok {
			if grids := photo.halfGrids(); grids != nil {
				return &Reducer{original: original, grids: grids}, nil
			}
		}
	}
	pixels, err := Decode(content)
	if err != nil {
		return nil, err
	}
	r, size := &Reducer{original: original}, pixels.Bounds().Size()
	switch pixels := pixels.(type) {
	case *image.Gray:
		r.grids = []grid{{pixels.Pix, pixels.Stride, 1, size}}
	case *image.YCbCr:
		chroma := image.Pt(pixels.COffset(size.X-1, 0)+1, pixels.COffset(0, size.Y-1)/pixels.CStride+1)
		r.grids = []grid{{pixels.Y, pixels.YStride, 1, size}, {pixels.Cb, pixels.CStride, 1, chroma}, {pixels.Cr, pixels.CStride, 1, chroma}}
	default:
		flat := flatten(pixels, cmp.Or(original.Ground, &color.Gray{Y: 0xff}))
		r.grids = []grid{{flat.Pix, flat.Stride, 4, size}}
	}
	return r, nil
}

func flatten(pixels image.Image, ground color.Color) *image.RGBA {
	if rgba, ok := pixels.(*image.RGBA); ok && rgba.Opaque() {
		return rgba
	} else if straight, ok := pixels.(*image.NRGBA); ok && straight.Opaque() {
		return (*image.RGBA)(straight)
	}
	flat := image.NewRGBA(pixels.Bounds())
	draw.Draw(flat, flat.Rect, image.NewUniform(ground), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, pixels, image.Point{}, draw.Over)
	return flat
}

// IsFlat reports whether much of the picture is areas of one colour, as a screenshot is and a photograph is not.
func (r *Reducer) IsFlat() bool {
	const run, rowStep = 16, 7
	g, flat, all := r.grids[0], 0, 0
	for y := 0; y < g.size.Y; y += rowStep {
		for row := g.row(y); len(row) >= run*g.channels; row = row[run*g.channels:] {
			if all++; bytes.Equal(row[:(run-1)*g.channels], row[g.channels:run*g.channels]) {
				flat++
			}
		}
	}
	return 3*flat > all
}

// Lossless returns a copy with that share of the samples in each direction.
func (r *Reducer) Lossless(scale float64) Picture {
	size := r.scaled(scale)
	return r.copyOf(drawing(r.shrink(size, image.Rectangle{Max: size}), size, image.Point{}).Samples)
}

// JPEG is Lossless, but stored as a JPEG.
func (r *Reducer) JPEG(scale float64, quality int) Picture {
	size := r.scaled(scale)
	colors := min(3, len(r.grids)*r.grids[0].channels)
	return r.copyOf(jpegSamples(size, colors, encodeJPEG(r.shrink(size, image.Rectangle{Max: size}), quality)))
}

// EstimateJPEG returns about the size of JPEG's data, from tiles that are spread evenly over the picture.
func (r *Reducer) EstimateJPEG(scale float64, quality int) int {
	const block, tileWidth, count, tablesSize = 16, 32, 144, 600
	size := r.scaled(scale)
	if size.X*size.Y <= block*tileWidth*count || size.X < tileWidth || size.Y < block {
		return len(r.JPEG(scale, quality).Data)
	}
	tiles, across, down := make([]image.Rectangle, count), (size.X-tileWidth)/block+1, size.Y/block
	for i := range tiles {
		_, x := math.Modf(float64(i) * math.Phi)
		tiles[i] = image.Rect(0, 0, tileWidth, block).Add(image.Pt(int(x*float64(across)), (2*i+1)*down/(2*count)).Mul(block))
	}
	// The step in brightness and colour from one tile to the next costs bytes that the whole picture does not have.
	const perSeam = 2
	sampled := max(0, len(encodeJPEG(r.shrink(size, tiles...), quality))-tablesSize-perSeam*count)
	return tablesSize + sampled*size.X*size.Y/(block*tileWidth*count)
}

func (r *Reducer) scaled(scale float64) image.Point {
	return image.Pt(max(1, int(float64(r.original.Width)*scale)), max(1, int(float64(r.original.Height)*scale)))
}

func (r *Reducer) copyOf(samples Samples) Picture {
	return Picture{Samples: samples, Ground: r.original.Ground, Orientation: r.original.Orientation, Shown: image.Pt(r.original.Size())}
}

func (r *Reducer) shrink(size image.Point, tiles ...image.Rectangle) image.Image {
	first := r.grids[0].shrink(size, tiles)
	bounds := image.Rectangle{Max: first.size}
	switch {
	case first.channels == 4:
		return &image.RGBA{Pix: first.pix, Stride: first.stride, Rect: bounds}
	case len(r.grids) == 1:
		return &image.Gray{Pix: first.pix, Stride: first.stride, Rect: bounds}
	}
	half := func(p image.Point) image.Point { return p.Add(image.Pt(1, 1)).Div(2) }
	var halved []image.Rectangle
	for _, tile := range tiles {
		halved = append(halved, image.Rectangle{Min: half(tile.Min), Max: half(tile.Max)})
	}
	cb, cr := r.grids[1].shrink(half(size), halved), r.grids[2].shrink(half(size), halved)
	return &image.YCbCr{
		Y: first.pix, Cb: cb.pix, Cr: cr.pix, YStride: first.stride, CStride: cb.stride, SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: bounds,
	}
}

func encodeJPEG(pixels image.Image, quality int) []byte {
	var data bytes.Buffer
	_ = jpeg.Encode(&data, pixels, &jpeg.Options{Quality: quality}) // fails only past MaxSide
	return data.Bytes()
}
