package picture

import (
	"bytes"
	"image"
	"image/gif"
)

func readGIF(content []byte) (file, error) {
	config, err := gif.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	// Decode stops after the first frame, and refuses one that is larger than the canvas.
	return &encoded{content: content, decode: gif.Decode, canvas: image.Pt(config.Width, config.Height)}, nil
}
