package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/tiff"
)

// TIFF's tags (TIFF 6.0, section 8).
const (
	tagSubfileType = 254
	tagOrientation = 274
	tagSamples     = 277
	tagStripBytes  = 279
	tagXResolution = 282
	tagYResolution = 283
	tagPlanar      = 284
	tagTileBytes   = 325
)

func readTIFF(content []byte) (file, error) {
	config, err := tiff.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	page := firstDirectory(content)
	if !page.isOnlyPage() {
		return nil, unsupportedError(`with several pages; send each page as an image of its own, or embed the file under "files"`)
	}
	if page.number(tagPlanar) > 1 && page.number(tagSamples) > 1 { // the decoder would take the planes for pixels
		return nil, errors.New("its colours are stored in separate planes")
	}
	// Strips that share their data would have it read again for each. Some programs overstate the last one.
	if page.sum(tagStripBytes)+page.sum(tagTileBytes) > 2*int64(len(content)) {
		return nil, errors.New("its strips claim more data than it holds, and it may have been cut off")
	}
	f := &encoded{content: content, decode: tiff.Decode, canvas: image.Pt(config.Width, config.Height), orientation: exifOrientation(content)}

	// A fax's pixels are twice as tall as they are wide. No device goes beyond four times.
	if tallness := page.number(tagXResolution) / page.number(tagYResolution); tallness >= 0.25 && tallness <= 4 && tallness != 1 {
		f.canvas = image.Pt(int(math.Round(float64(config.Width)*max(1, 1/tallness))), int(math.Round(float64(config.Height)*max(1, tallness))))
		f.decode = func(r io.Reader) (image.Image, error) {
			stored, err := tiff.Decode(r)
			if err != nil {
				return nil, err
			}
			square := image.NewRGBA(image.Rectangle{Max: f.canvas})
			draw.NearestNeighbor.Scale(square, square.Rect, stored, stored.Bounds(), draw.Src, nil)
			return square, nil
		}
	}
	return f, nil
}

// directory is the tags of one image in a TIFF structure, which Exif uses too. A damaged one has none.
type directory struct {
	file    []byte
	order   binary.ByteOrder
	entries []byte
	next    uint32 // where the next directory is, or 0
}

const entrySize = 12

const typeByte, typeShort, typeLong, typeRational = 1, 3, 4, 5

func firstDirectory(file []byte) directory {
	d := directory{file: file, order: binary.BigEndian}
	if len(file) < 8 {
		return d
	}
	if file[0] == 'I' {
		d.order = binary.LittleEndian
	}
	return d.at(d.order.Uint32(file[4:]))
}

func (d directory) at(offset uint32) directory {
	d.entries, d.next = nil, 0
	if int64(offset)+2 > int64(len(d.file)) {
		return d
	}
	size, rest := entrySize*int(d.order.Uint16(d.file[offset:])), d.file[offset+2:]
	if d.entries = rest[:min(size, len(rest))]; len(rest) >= size+4 {
		d.next = d.order.Uint32(rest[size:])
	}
	return d
}

// number returns a tag's first value, or 0.
func (d directory) number(tag uint16) float64 {
	for entry := d.entries; len(entry) >= entrySize; entry = entry[entrySize:] {
		if d.order.Uint16(entry) != tag {
			continue
		}
		switch kind, long := d.order.Uint16(entry[2:]), d.order.Uint32(entry[8:]); {
		case kind == typeLong:
			return float64(long)
		case kind != typeRational:
			return float64(d.order.Uint16(entry[8:]))
		case int64(long)+8 <= int64(len(d.file)):
			return float64(d.order.Uint32(d.file[long:])) / float64(d.order.Uint32(d.file[long+4:]))
		}
	}
	return 0
}

// sum adds up those of a tag's values that lie within the file.
func (d directory) sum(tag uint16) (total int64) {
	for entry := d.entries; len(entry) >= entrySize; entry = entry[entrySize:] {
		if d.order.Uint16(entry) != tag {
			continue
		}
		width := map[uint16]int64{typeByte: 1, typeShort: 2, typeLong: 4}[d.order.Uint16(entry[2:])]
		size, values := width*int64(d.order.Uint32(entry[4:])), entry[8:entrySize]
		if size > 4 {
			values = d.file[min(int64(d.order.Uint32(values)), int64(len(d.file))):]
		}
		for values = values[:min(size, int64(len(values)))]; len(values) > 0 && int64(len(values)) >= width; values = values[width:] {
			switch width {
			case 1:
				total += int64(values[0])
			case 2:
				total += int64(d.order.Uint16(values))
			default:
				total += int64(d.order.Uint32(values))
			}
		}
		break
	}
	return total
}

// isOnlyPage reports whether this is a page, and only thumbnails follow it.
func (d directory) isOnlyPage() bool {
	const maxThumbnails = 16
	for i := range 1 + maxThumbnails {
		if thumbnail := int(d.number(tagSubfileType))&1 != 0; thumbnail != (i > 0) {
			return false
		}
		if d.next == 0 {
			return true
		}
		d = d.at(d.next)
	}
	return false
}
