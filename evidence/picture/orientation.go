package picture

import (
	"bytes"
	"encoding/binary"
)

// Orientation is the value of the Exif tag, from 1 (stored upright) to 8. Any other counts as 1.
type Orientation uint8

// Matrix returns the operands of a PDF "cm" that maps the unit square onto itself and turns the samples upright.
// It goes after the "cm" that places the picture.
func (o Orientation) Matrix() [6]int {
	switch o {
	case 2:
		return [6]int{-1, 0, 0, 1, 1, 0}
	case 3:
		return [6]int{-1, 0, 0, -1, 1, 1}
	case 4:
		return [6]int{1, 0, 0, -1, 0, 1}
	case 5:
		return [6]int{0, -1, -1, 0, 1, 1}
	case 6:
		return [6]int{0, -1, 1, 0, 0, 1}
	case 7:
		return [6]int{0, 1, 1, 0, 0, 0}
	case 8:
		return [6]int{0, 1, -1, 0, 1, 0}
	default:
		return [6]int{1, 0, 0, 1, 0, 0}
	}
}

const exifHeader = "Exif\x00\x00"

// exifOrientation finds the tag in the first directory of a TIFF structure. Damaged metadata counts as none.
func exifOrientation(exif []byte) Orientation {
	tiff := bytes.TrimPrefix(exif, []byte(exifHeader))
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := int64(order.Uint32(tiff[4:]))
	if directory+2 > int64(len(tiff)) {
		return 0
	}
	const entrySize, orientationTag, typeLong = 12, 0x0112, 4
	count, entries := order.Uint16(tiff[directory:]), tiff[directory+2:]
	for ; count > 0 && len(entries) >= entrySize; count, entries = count-1, entries[entrySize:] {
		if order.Uint16(entries) != orientationTag {
			continue
		}
		value := uint32(order.Uint16(entries[8:]))
		if order.Uint16(entries[2:]) == typeLong {
			value = order.Uint32(entries[8:])
		}
		if value <= 8 {
			return Orientation(value)
		}
	}
	return 0
}
