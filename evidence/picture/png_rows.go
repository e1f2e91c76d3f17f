package picture

import (
	"bytes"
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
	const lastFilter = 4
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
			case row[0] > lastFilter:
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
// from the same byte of other pixels, so the bytes can be dealt out while they are still filtered.
func (f *pngFile) splitChannels() (Picture, error) {
	count, sampleSize := f.colors(), f.depth/8
	pixelSize := f.channels() * sampleSize
	colors := newPlane(f.canvas, count)
	var mask *plane
	if f.colorType&pngAlpha != 0 {
		mask = newPlane(f.canvas, 1)
	}
	err := f.eachRow(func(row []byte) {
		for channel := range count {
			copyEvery(colors.row[1+channel:], count, row[1+channel*sampleSize:], pixelSize)
		}
		colors.writeFiltered(row[0])
		if mask != nil {
			copyEvery(mask.row[1:], 1, row[1+count*sampleSize:], pixelSize)
			mask.writeFiltered(row[0])
		}
	})
	picture := Picture{Samples: *colors.finish(), Orientation: f.orientation}
	if mask != nil {
		picture.Mask = mask.finish()
	}
	return picture, err
}

func copyEvery(dst []byte, dstStep int, src []byte, srcStep int) {
	for d, s := 0, 0; d < len(dst) && s < len(src); d, s = d+dstStep, s+srcStep {
		dst[d] = src[s]
	}
}
