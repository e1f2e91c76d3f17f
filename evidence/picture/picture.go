// Package picture turns a PNG, JPEG, GIF or WebP file into what a PDF needs to draw it.
package picture

// Picture is an image XObject without its syntax. It holds none of the file's metadata.
type Picture struct {
	Samples
	Mask        *Samples // the soft mask, in DeviceGray; nil when the picture is opaque
	Orientation Orientation
}

// Samples is a stream of 8-bit samples, as stored: Orientation has not been applied to it.
type Samples struct {
	Width, Height int
	ColorSpace    string // DeviceGray or DeviceRGB, both of which an sRGB output intent allows
	Filter        string // DCTDecode or FlateDecode
	DecodeParms   string // a PDF dictionary, or empty
	Data          []byte // may hold any bytes
}

// Size returns the upright picture's size in pixels.
func (p Picture) Size() (width, height int) {
	if p.Orientation >= 5 {
		return p.Height, p.Width
	}
	return p.Width, p.Height
}

// Orientation is the value of the Exif tag, from 1 (stored upright) to 8.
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
