package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"

	"golang.org/x/image/webp"
)

// webpFile is what matters of a WebP's chunks (RFC 9649).
type webpFile struct {
	encoded
	alpha, bitstream []byte // whole chunks
}

// readWebP makes a still image of the first frame, since the decoder knows no animation.
func readWebP(content []byte) (file, error) {
	const headerSize = 12
	f := &webpFile{encoded: encoded{decode: decodeWebP}}
	end := min(int64(len(content)), 8+int64(binary.LittleEndian.Uint32(content[4:])))
	if err := f.readChunks(content[headerSize:max(headerSize, end)], false); err != nil {
		return nil, err
	}
	f.content = riff(f.bitstream)
	config, err := webp.DecodeConfig(bytes.NewReader(f.content))
	if err != nil {
		return nil, err
	}
	frame := image.Pt(config.Width, config.Height)
	if f.canvas == (image.Point{}) {
		f.canvas = frame
	}
	if corner := frame.Add(f.offset); frame.X*frame.Y == 0 || corner.X > f.canvas.X || corner.Y > f.canvas.Y {
		return nil, errors.New("its frame does not fit its canvas")
	}
	if f.lossy && f.alpha != nil {
		const hasAlpha = 0x10
		w, h := frame.X-1, frame.Y-1
		extended := append([]byte("VP8X"), 10, 0, 0, 0, hasAlpha, 0, 0, 0, byte(w), byte(w>>8), 0, byte(h), byte(h>>8), 0)
		f.content = riff(extended, f.alpha, f.bitstream)
	}
	return f, nil
}

func (f *webpFile) readChunks(rest []byte, inFrame bool) error {
	const extendedSize, frameHeaderSize = 10, 16
	for len(rest) >= 8 {
		size := int64(binary.LittleEndian.Uint32(rest[4:]))
		if 8+size > int64(len(rest)) {
			return errCutOff
		}
		chunk, name, data := rest[:8+size], string(rest[:4]), rest[8:8+size]
		rest = rest[min(8+size+size%2, int64(len(rest))):]
		switch {
		case name == "EXIF":
			f.orientation = exifOrientation(data)
		case f.bitstream != nil:
		case name == "VP8X" && size >= extendedSize:
			f.canvas = image.Pt(1+uint24(data[4:]), 1+uint24(data[7:]))
		case name == "ALPH":
			f.alpha = chunk
		case name == "VP8 ", name == "VP8L":
			f.bitstream, f.lossy = chunk, name == "VP8 "
		case name == "ANMF" && size >= frameHeaderSize && !inFrame:
			f.offset = image.Pt(2*uint24(data), 2*uint24(data[3:]))
			if err := f.readChunks(data[frameHeaderSize:], true); err != nil {
				return err
			}
		}
	}
	if f.bitstream == nil {
		return errCutOff
	}
	return nil
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func riff(chunks ...[]byte) []byte {
	content := []byte("RIFF\x00\x00\x00\x00WEBP")
	for _, chunk := range chunks {
		content = append(append(content, chunk...), make([]byte, len(chunk)%2)...)
	}
	binary.LittleEndian.PutUint32(content[4:], uint32(len(content)-8))
	return content
}

// decodeWebP corrects the colours of a lossy image. Its samples span video's range (black is 16 and white 235), but
// the decoder hands them over as an image.YCbCr, whose samples span JPEG's 0 to 255.
func decodeWebP(r io.Reader) (image.Image, error) {
	frame, err := webp.Decode(r)
	planes, lossy := frame.(*image.YCbCr)
	if translucent, ok := frame.(*image.NYCbCrA); ok {
		planes, lossy = &translucent.YCbCr, true
	}
	if lossy {
		stretch(planes.Y, 16, 0, 255.0/219)
		stretch(planes.Cb, 128, 128, 255.0/224)
		stretch(planes.Cr, 128, 128, 255.0/224)
	}
	return frame, err
}

// stretch moves the value from to the value to, and scales the others around it.
func stretch(samples []byte, from, to, scale float64) {
	var stretched [256]byte
	for sample := range stretched {
		stretched[sample] = byte(min(max(math.Round((float64(sample)-from)*scale+to), 0), 255))
	}
	for i, sample := range samples {
		samples[i] = stretched[sample]
	}
}
