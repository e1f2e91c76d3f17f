package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
)

// InBlack redraws ink of one colour on a transparent ground in black, since a fax drops what is pale. It returns the new
// file with its picture. Any other picture would lose something, and comes back as it is.
func InBlack(content []byte, original Picture) ([]byte, Picture, error) {
	if original.Mask == nil {
		return content, original, nil
	}
	pixels, err := Decode(content)
	if err != nil {
		return nil, Picture{}, err
	}
	pixelAt, size := pixelReader(pixels), pixels.Bounds().Size()
	var ink color.NRGBA // the most opaque so far
	black := image.NewPaletted(pixels.Bounds(), make(color.Palette, 256))
	for alpha := range black.Palette {
		black.Palette[alpha] = color.NRGBA{A: uint8(alpha)}
	}
	for y := range size.Y {
		for x := range size.X {
			c := pixelAt(x, y)
			if differ(c, ink) {
				return content, original, nil
			}
			if black.Pix[y*black.Stride+x] = c.A; c.A > ink.A {
				ink = c
			}
		}
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, black); err != nil {
		return nil, Picture{}, err
	}
	redrawn, err := Prepare(file.Bytes())
	redrawn.Orientation, redrawn.Shown, redrawn.Ground = original.Orientation, original.Shown, nil
	return file.Bytes(), redrawn, err
}

// differ reports whether two colours can be told apart, at the opacity of the fainter.
func differ(a, b color.NRGBA) bool {
	distance := func(a, b uint8) int { return int(max(a, b) - min(a, b)) }
	return max(distance(a.R, b.R), distance(a.G, b.G), distance(a.B, b.B))*int(min(a.A, b.A)) >= visible*0xff
}
