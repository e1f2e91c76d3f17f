package picture

import "bytes"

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
	if value := firstDirectory(bytes.TrimPrefix(exif, []byte(exifHeader))).number(tagOrientation); value <= 8 {
		return Orientation(value)
	}
	return 0
}
