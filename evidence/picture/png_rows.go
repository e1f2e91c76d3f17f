package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"
)

// passes returns the size of each of the images that the file's rows make up.
func (f *pngFile) passes() []image.Point {
	if !f.interlaced {
		return []image.Point{f.canvas}
	}
	adam7 := [...]struct{ x, y, stepX, stepY int }{
		{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2},
	}
	var sizes []image.Point
	for _, pass := range adam7 {
		size := image.Pt((f.canvas.X-pass.x+pass.stepX-1)/pass.stepX, (f.canvas.Y-pass.y+pass.stepY-1)/pass.stepY)
		if size.X > 0 {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// eachRow inflates the rows one at a time, each with its filter in front, and checks that nothing else is there.
func (f *pngFile) eachRow(use func(row []byte)) error {
	rows, err := zlib.NewReader(bytes.NewReader(f.data))
	if err != nil {
		return err
	}
	for _, size := range f.passes() {
		row := make([]byte, 1+(size.X*f.channels()*f.depth+7)/8)
		for range size.Y {
			_, err := io.ReadFull(rows, row)
			switch {
			case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
				return errors.New("it has fewer pixels than its header claims")
			case err != nil:
				return err
			case row[0] > filterPaeth:
				return errors.New("a row has an unknown filter")
			}
			use(row)
		}
	}
	if extra, err := io.CopyN(io.Discard, rows, 1); extra > 0 {
		return errors.New("it has more pixels than its header claims")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// splitChannels moves alpha into a mask, and keeps the high byte of 16-bit samples. A PNG filter predicts each byte
// from the same byte of other pixels, so the bytes can be split up while they are still filtered.
func (f *pngFile) splitChannels() (Picture, error) {
	count := f.colors()
	colors := newPlane(f.canvas, count)
	var mask *plane
	if f.colorType&pngAlpha != 0 {
		mask = newPlane(f.canvas, 1)
	}
	var ink inkSurvey
	pixels, above := make([]pixel, f.canvas.X), make([]pixel, f.canvas.X)
	err := f.eachRow(func(row []byte) {
		filter := row[0]
		f.readPixels(pixels, row[1:])
		colors.setColors(pixels)
		colors.writeFiltered(filter)
		if mask == nil {
			return
		}
		mask.setAlpha(pixels)
		mask.writeFiltered(filter)
		unfilter(filter, pixels, above)
		ink.addRow(pixels)
		pixels, above = above, pixels
	})
	picture := Picture{Samples: *colors.finish(), Ground: ink.ground(), Orientation: f.orientation}
	if mask != nil {
		picture.Mask = mask.finish()
	}
	return picture, err
}

// readPixels takes the high byte of each sample. Grey stands for all three colours.
func (f *pngFile) readPixels(pixels []pixel, samples []byte) {
	sampleSize := f.depth / 8
	if f.channels() == 4 && sampleSize == 1 { // what every canvas saves
		for x := range pixels {
			pixels[x] = pixel(binary.LittleEndian.Uint32(samples[4*x : 4*x+4]))
		}
		return
	}
	size, green := f.channels()*sampleSize, f.colors()/3*sampleSize
	for x := range pixels {
		p := samples[x*size:]
		pixels[x] = newPixel(p[0], p[green], p[2*green], p[size-sampleSize])
	}
}
