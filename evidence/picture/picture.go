// Package picture turns a PNG, JPEG, GIF, WebP, TIFF, BMP or SVG file into what a PDF needs to draw it.
//
// Its errors complete a sentence about the file, such as "is a PNG that was cut off".
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
)

// The limits of one image.
const (
	MaxPixels = 50_000_000
	MaxSide   = 65_535
)

// Picture is an image XObject. It holds none of the file's metadata, and its colours are DeviceGray or DeviceRGB,
// both of which PDF/A allows under an sRGB output intent.
type Picture struct {
	Samples
	Mask        *Samples    // the soft mask; nil when the file has no transparency
	Ground      *color.Gray // what to draw it on, if white paper would hide its ink
	Orientation Orientation
	Shown       image.Point // the upright size at which a browser would show it, if that is not the size of its samples
}

// Samples is an image's stream, as stored: Orientation has not been applied to it.
type Samples struct {
	Width, Height int
	Entries       string // /Width, /Height, /ColorSpace and /BitsPerComponent, in PDF syntax
	Filter        string // DCTDecode or FlateDecode
	DecodeParms   string // a PDF dictionary, or empty
	Data          []byte // may hold any bytes
}

// Size returns the upright picture's size in pixels, as a browser would show it.
func (p Picture) Size() (width, height int) {
	switch {
	case p.Shown != image.Point{}:
		return p.Shown.X, p.Shown.Y
	case p.Orientation >= 5:
		return p.Height, p.Width
	}
	return p.Width, p.Height
}

// Bytes returns the size of the picture's data.
func (p Picture) Bytes() int {
	if p.Mask != nil {
		return len(p.Data) + len(p.Mask.Data)
	}
	return len(p.Data)
}

// IsLong reports whether a picture is taller than any screen or sheet, as a receipt or a capture of a whole web page is.
// A strip too narrow for a line of text is not.
func IsLong(width, height int) bool { return width >= 200 && 4*height > 9*width && height > 800 }

// Header is what is known of a file before any pixel is decoded.
type Header struct {
	Pixels    int  // that it claims to have; for an SVG, how many would take as long as its shapes
	MayBeLong bool // it is long, or would be if turned
}

// Measure reads a file's header.
func Measure(content []byte) (Header, error) {
	_, f, err := open(content)
	if err != nil {
		return Header{}, err
	}
	size, pixels := f.size(), f.size().X*f.size().Y
	if drawing, ok := f.(*svgFile); ok {
		size, pixels = drawing.shown, drawing.work
	}
	return Header{Pixels: pixels, MayBeLong: IsLong(min(size.X, size.Y), max(size.X, size.Y))}, nil
}

// Check reports why a file cannot be drawn. Of an animation, only the first frame counts.
func Check(content []byte) error {
	format, f, err := open(content)
	if err != nil {
		return err
	}
	return format.explain(f.check())
}

// Prepare returns the picture in a file that has passed Check. Compressed data is kept wherever PDF can hold it.
func Prepare(content []byte) (Picture, error) {
	format, f, err := open(content)
	if err != nil {
		return Picture{}, err
	}
	picture, err := f.prepare()
	return picture, format.explain(err)
}

// Decode returns the pixels of a file that has passed Check, as stored. It fails for the few JPEGs that only viewers read.
func Decode(content []byte) (image.Image, error) {
	format, f, err := open(content)
	if err != nil {
		return nil, err
	}
	pixels, err := f.pixels()
	return pixels, format.explain(err)
}

// file is an image whose structure has been read, but not its pixels.
type file interface {
	size() image.Point
	check() error
	prepare() (Picture, error)
	pixels() (image.Image, error)
}

type format struct {
	name      string
	signature string
	offset    int
	read      func(content []byte) (file, error) // nil for a format that is only known by name
}

var formats = []format{
	{"a PNG", pngSignature, 0, readPNG},
	{"a JPEG", "\xff\xd8\xff", 0, readJPEG},
	{"a GIF", "GIF8", 0, readGIF},
	{"a WebP", "WEBP", 8, readWebP},
	{"a TIFF", "II*\x00", 0, readTIFF},
	{"a TIFF", "MM\x00*", 0, readTIFF},
	{"a BMP", "BM", 0, readBMP},
	{"an SVG", "<", 0, readSVG},
	{"a PDF", "%PDF", 0, nil},
	{"a HEIC or AVIF", "ftyp", 4, nil},
}

func open(content []byte) (format, file, error) {
	if markup := bytes.TrimLeft(content, "\ufeff \t\r\n"); bytes.HasPrefix(markup, []byte("<")) {
		content = markup
	}
	for _, format := range formats {
		if !bytes.HasPrefix(content[min(format.offset, len(content)):], []byte(format.signature)) {
			continue
		}
		if format.read == nil {
			return format, nil, fmt.Errorf(
				`is %s, which cannot be drawn; convert it to PNG or JPEG, or embed it under "files"`, format.name)
		}
		f, err := format.read(content)
		if err != nil {
			return format, nil, format.explain(err)
		}
		return format, f, checkSize(f.size())
	}
	return format{}, nil, errors.New("is not a PNG, JPEG, GIF, WebP, TIFF, BMP or SVG image")
}

func checkSize(size image.Point) error {
	switch {
	case size.X <= 0 || size.Y <= 0:
		return errors.New("is an image without any pixels")
	case int64(size.X)*int64(size.Y) > MaxPixels:
		return fmt.Errorf("has %d × %d pixels, which passes the limit of 50 megapixels an image", size.X, size.Y)
	case max(size.X, size.Y) > MaxSide:
		return fmt.Errorf("has %d × %d pixels, which passes the limit of 65,535 a side", size.X, size.Y)
	}
	return nil
}

var errCutOff = errors.New("it ends too early, and may have been cut off")

// unsupportedError says why a sound file cannot be drawn, in words that follow "is a TIFF".
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

func (f format) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[unsupportedError](err); ok {
		return fmt.Errorf("is %s %w", f.name, err)
	}
	return fmt.Errorf("is %s that does not decode: %w", f.name, err)
}
