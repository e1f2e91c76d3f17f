package picture

import (
	"bytes"
	"fmt"
	"image"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// deviceSpace returns the colour space of grey or of RGB samples.
func deviceSpace(colors int) string {
	if colors == 1 {
		return "/DeviceGray"
	}
	return "/DeviceRGB"
}

func newSamples(size image.Point, space string, bits int, filter string, data []byte) Samples {
	return Samples{Width: size.X, Height: size.Y, Filter: filter, Data: data,
		Entries: fmt.Sprintf("/Width %d/Height %d/ColorSpace%s/BitsPerComponent %d", size.X, size.Y, space, bits)}
}

// flateSamples describes a zlib stream of rows that each start with their PNG filter.
func flateSamples(size image.Point, space string, colors, bits int, data []byte) Samples {
	samples := newSamples(size, space, bits, "FlateDecode", data)
	samples.DecodeParms = fmt.Sprintf("<</Predictor 15/Colors %d/BitsPerComponent %d/Columns %d>>", colors, bits, size.X)
	return samples
}

func jpegSamples(size image.Point, colors int, data []byte) Samples {
	return newSamples(size, deviceSpace(colors), 8, "DCTDecode", data)
}

// plane compresses rows of 8-bit samples, one at a time.
type plane struct {
	size   image.Point
	colors int
	row    []byte // the PNG filter, then the samples
	above  []byte
	zlib   *zlib.Writer
	data   bytes.Buffer
}

var compressors = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, 4) // fails only for a level that does not exist
	return writer
}}

func newPlane(size image.Point, colors int) *plane {
	p := &plane{size: size, colors: colors, row: make([]byte, 1+size.X*colors), zlib: compressors.Get().(*zlib.Writer)}
	p.zlib.Reset(&p.data)
	return p
}

// setColors fills row with the pixels' colours, or in a grey plane with their first.
func (p *plane) setColors(pixels []pixel) {
	row := p.row[1:]
	if p.colors == 1 {
		for x, c := range pixels {
			row[x] = byte(c)
		}
		return
	}
	for x, c := range pixels {
		rgb := row[3*x : 3*x+3]
		rgb[0], rgb[1], rgb[2] = byte(c), byte(c>>8), byte(c>>16)
	}
}

// setAlpha fills row with the pixels' alpha.
func (p *plane) setAlpha(pixels []pixel) {
	row := p.row[1:][:len(pixels)]
	for x, c := range pixels {
		row[x] = byte(c >> 24)
	}
}

// writeFiltered adds row, whose samples have been through that filter.
func (p *plane) writeFiltered(filter byte) {
	p.row[0] = filter
	_, _ = p.zlib.Write(p.row) // a bytes.Buffer takes everything
}

// write adds row as its difference from the one above, and leaves it undefined.
func (p *plane) write() {
	if p.above == nil {
		p.above = make([]byte, len(p.row))
	}
	above := p.above[:len(p.row)]
	for i, sample := range p.row {
		p.row[i], above[i] = sample-above[i], sample
	}
	p.writeFiltered(filterUp)
}

func (p *plane) finish() *Samples {
	_ = p.zlib.Close() // a bytes.Buffer takes everything
	p.zlib.Reset(nil)
	compressors.Put(p.zlib)
	return new(flateSamples(p.size, deviceSpace(p.colors), p.colors, 8, p.data.Bytes()))
}
