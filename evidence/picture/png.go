package picture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"slices"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// The bits of a PNG's colour type.
const (
	pngIndexed = 1
	pngColor   = 2
	pngAlpha   = 4
)

// pngDepths lists the bit depths that each colour type allows.
var pngDepths = [...][]int{
	0:                     {1, 2, 4, 8, 16},
	pngColor:              {8, 16},
	pngColor | pngIndexed: {1, 2, 4, 8},
	pngAlpha:              {8, 16},
	pngColor | pngAlpha:   {8, 16},
}

// pngFile is what matters of a PNG's chunks. PDF knows PNG's row filters, so most are never decoded.
type pngFile struct {
	header, palette, transparency []byte
	data                          []byte // all IDAT chunks
	orientation                   Orientation

	canvas     image.Point
	depth      int
	colorType  int
	interlaced bool
}

func readPNG(content []byte) (file, error) {
	const frame = 12 // a chunk's length, name and checksum
	f := &pngFile{}
	for rest := content[len(pngSignature):]; ; {
		if len(rest) < frame || int64(binary.BigEndian.Uint32(rest)) > int64(len(rest)-frame) {
			return nil, errCutOff
		}
		end := 8 + int(binary.BigEndian.Uint32(rest))
		name, data := rest[4:8], rest[8:end]
		used := true
		switch string(name) {
		case "IHDR":
			if err := f.readHeader(data); err != nil || checkSize(f.canvas) != nil {
				return f, err
			}
		case "PLTE":
			f.palette = data
		case "tRNS":
			f.transparency = data
		case "IDAT":
			f.data = append(slices.Grow(f.data, len(rest)), data...)
		case "eXIf":
			f.orientation = exifOrientation(data)
		case "IEND":
			return f, f.checkChunks()
		default:
			used = false
		}
		if used && crc32.ChecksumIEEE(rest[4:end]) != binary.BigEndian.Uint32(rest[end:]) {
			return nil, fmt.Errorf("its %s chunk is damaged", name)
		}
		rest = rest[end+4:]
	}
}

func (f *pngFile) readHeader(data []byte) error {
	errHeader := errors.New("its header is invalid")
	if len(data) != 13 {
		return errHeader
	}
	f.header, f.depth, f.colorType, f.interlaced = data, int(data[8]), int(data[9]), data[12] == 1
	f.canvas = image.Pt(int(int32(binary.BigEndian.Uint32(data))), int(int32(binary.BigEndian.Uint32(data[4:]))))
	if f.colorType >= len(pngDepths) || !slices.Contains(pngDepths[f.colorType], f.depth) ||
		data[10] != 0 || data[11] != 0 || data[12] > 1 {
		return errHeader
	}
	return nil
}

func (f *pngFile) checkChunks() error {
	if f.colorType&pngIndexed == 0 {
		f.palette = nil // only a hint for screens with few colours
	} else if len(f.palette) == 0 || len(f.palette)%3 != 0 {
		return errors.New("its palette is missing or invalid")
	}
	f.palette = f.palette[:min(len(f.palette), 3<<f.depth)]
	if f.colorType&pngAlpha != 0 {
		f.transparency = nil
	}
	if f.header == nil {
		return errors.New("it has no header")
	}
	return nil
}

func (f *pngFile) size() image.Point { return f.canvas }

// colors returns how many samples a pixel has, alpha aside.
func (f *pngFile) colors() int {
	if f.colorType&(pngColor|pngIndexed) == pngColor {
		return 3
	}
	return 1
}

func (f *pngFile) channels() int { return f.colors() + f.colorType/pngAlpha }

func (f *pngFile) needsDecoding() bool { return f.interlaced || len(f.transparency) > 0 }

func (f *pngFile) check() error {
	// Reading the rows takes no memory, so it goes first: the file may be much smaller than it claims.
	if err := f.eachRow(func([]byte) {}); err != nil || !f.needsDecoding() {
		return err
	}
	return f.encoded().check()
}

func (f *pngFile) prepare() (Picture, error) {
	switch {
	case f.needsDecoding():
		return f.encoded().prepare()
	case f.depth == 16 || f.colorType&pngAlpha != 0:
		return f.splitChannels()
	}
	space := deviceSpace(f.colors())
	if f.palette != nil {
		space = fmt.Sprintf("[/Indexed/DeviceRGB %d<%x>]", len(f.palette)/3-1, f.palette)
	}
	return Picture{Samples: flateSamples(f.canvas, space, f.colors(), f.depth, f.data), Orientation: f.orientation}, nil
}

func (f *pngFile) pixels() (image.Image, error) { return f.encoded().pixels() }

// encoded gives the decoder only the chunks that it needs, since it refuses a file for a flaw in any other.
func (f *pngFile) encoded() *encoded {
	content := appendChunk([]byte(pngSignature), "IHDR", f.header)
	if f.palette != nil {
		content = appendChunk(content, "PLTE", f.palette)
	}
	if len(f.transparency) > 0 {
		content = appendChunk(content, "tRNS", f.transparency)
	}
	content = appendChunk(appendChunk(content, "IDAT", f.data), "IEND", nil)
	return &encoded{content: content, decode: png.Decode, canvas: f.canvas, orientation: f.orientation}
}

func appendChunk(content []byte, name string, data []byte) []byte {
	content = binary.BigEndian.AppendUint32(content, uint32(len(data)))
	start := len(content)
	content = append(append(content, name...), data...)
	return binary.BigEndian.AppendUint32(content, crc32.ChecksumIEEE(content[start:]))
}
