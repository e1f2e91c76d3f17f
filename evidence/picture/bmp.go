package picture

import (
	"bytes"
	"image"
	"io"

	"golang.org/x/image/bmp"
)

func readBMP(content []byte) (file, error) {
	config, err := bmp.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	return &encoded{content: content, decode: decodeBMP, canvas: image.Pt(config.Width, config.Height)}, nil
}

// decodeBMP takes an alpha of zero throughout for padding, which is what Windows writes there.
func decodeBMP(r io.Reader) (image.Image, error) {
	frame, err := bmp.Decode(r)
	padded, ok := frame.(*image.NRGBA)
	if !ok {
		return frame, err
	}
	for i := 3; i < len(padded.Pix); i += 4 {
		if padded.Pix[i] != 0 {
			return frame, nil
		}
	}
	for i := 3; i < len(padded.Pix); i += 4 {
		padded.Pix[i] = 0xff
	}
	return frame, nil
}
