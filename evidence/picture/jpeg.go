package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
)

// JPEG's markers (ITU-T T.81, table B.1).
const (
	markerBaseline    = 0xc0
	markerExtended    = 0xc1
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerLastFrame   = 0xcf
	markerRestart     = 0xd0 // to 0xd7
	markerStart       = 0xd8
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerQuantizers  = 0xdb
	markerInterval    = 0xdd
	markerJFIF        = 0xe0
	markerExif        = 0xe1
	markerAdobe       = 0xee
)

// maxScans is far more than any encoder writes. Each scan costs a pass over the image, however short it is.
const maxScans = 100

var errFrameHeader = errors.New("its frame header is invalid")

// jpegFile is a JPEG without its metadata. PDF can hold it as it is, unless it is CMYK.
type jpegFile struct {
	segments    [][]byte // those that decoding needs, each with its marker, a scan with its data
	frame       []byte   // the data of the frame header
	jfif        bool
	adobe       []byte // the data of Adobe's segment
	orientation Orientation
	scans       int
}

func readJPEG(content []byte) (file, error) {
	f := &jpegFile{}
	for rest := content[2:]; f.frame == nil || checkSize(f.size()) == nil; {
		rest = rest[nextMarker(rest):]
		if len(rest) >= 2 && rest[1] == markerEnd {
			break
		}
		if len(rest) < 4 {
			return nil, errCutOff
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			return nil, errCutOff
		}
		if rest[1] == markerScan {
			end += nextMarker(rest[end:])
		}
		if err := f.readSegment(rest[:end]); err != nil {
			return nil, err
		}
		rest = rest[end:]
	}
	if f.frame == nil {
		return nil, errors.New("it holds no image")
	}
	return f, nil
}

// nextMarker returns where the next segment starts, or the length of data. It passes over a scan's data.
func nextMarker(data []byte) int {
	for at := 0; ; at++ {
		next := bytes.IndexByte(data[at:], 0xff)
		if at += next; next < 0 || at+1 == len(data) {
			return len(data)
		}
		if marker := data[at+1]; marker != 0 && marker != 0xff && marker&^7 != markerRestart {
			return at
		}
	}
}

func (f *jpegFile) readSegment(segment []byte) error {
	const frameHeaderSize, adobeSize, maxSegments = 6, 12, 10 * maxScans
	switch marker, data := segment[1], segment[4:]; {
	case marker == markerBaseline, marker == markerExtended, marker == markerProgressive:
		if f.frame != nil || len(data) <= frameHeaderSize || len(data) != frameHeaderSize+3*int(data[5]) {
			return errFrameHeader
		}
		f.frame = data
	case marker == markerScan:
		f.scans++
	case marker == markerHuffman, marker == markerQuantizers, marker == markerInterval:
	case marker > markerBaseline && marker <= markerLastFrame:
		return errors.New("it is lossless, hierarchical or arithmetic-coded, which PDF does not allow; save it as an ordinary JPEG")
	default:
		f.jfif = f.jfif || marker == markerJFIF && bytes.HasPrefix(data, []byte("JFIF\x00"))
		if marker == markerExif && f.orientation == 0 && bytes.HasPrefix(data, []byte(exifHeader)) {
			f.orientation = exifOrientation(data)
		}
		if marker == markerAdobe && len(data) >= adobeSize && bytes.HasPrefix(data, []byte("Adobe")) {
			f.adobe = data[:adobeSize]
		}
		return nil
	}
	if f.segments = append(f.segments, segment); f.scans > maxScans || len(f.segments) > maxSegments {
		return errors.New("it passes the limit of 100 scans")
	}
	return nil
}

func (f *jpegFile) size() image.Point {
	return image.Pt(int(binary.BigEndian.Uint16(f.frame[3:])), int(binary.BigEndian.Uint16(f.frame[1:])))
}

func (f *jpegFile) colors() int { return int(f.frame[5]) }

// transform returns what Adobe's segment would say of the samples: 0 for plain colours, 1 for YCbCr, 2 for YCCK.
func (f *jpegFile) transform() byte {
	switch {
	case f.colors() == 3 && f.jfif:
		return 1
	case f.adobe != nil && f.colors() > 1:
		return min(f.adobe[11], byte(f.colors()-2))
	case f.colors() == 3 && string([]byte{f.frame[6], f.frame[9], f.frame[12]}) != "RGB":
		return 1
	}
	return 0
}

// stripped returns the file without its metadata. Adobe's segment is the one hint on colour that all viewers heed.
func (f *jpegFile) stripped() []byte {
	start := append([]byte{0xff, markerStart, 0xff, markerAdobe, 0, 14}, "Adobe\x00\x64\x00\x00\x00\x00"...)
	parts := append([][]byte{start, {f.transform()}}, f.segments...)
	return bytes.Join(append(parts, []byte{0xff, markerEnd}), nil)
}

func (f *jpegFile) encoded() *encoded {
	return &encoded{content: f.stripped(), decode: jpeg.Decode, canvas: f.size(), lossy: true, orientation: f.orientation}
}

// needsDecoding reports whether the file is CMYK, which PDF/A does not allow under an sRGB output intent.
func (f *jpegFile) needsDecoding() bool { return f.colors() == 4 }

func (f *jpegFile) check() error {
	if err := checkJPEG(f); err != nil || !f.needsDecoding() {
		return err
	}
	return f.encoded().check()
}

func (f *jpegFile) prepare() (Picture, error) {
	if f.needsDecoding() {
		return f.encoded().prepare()
	}
	return Picture{Samples: jpegSamples(f.size(), f.colors(), f.stripped()), Orientation: f.orientation}, nil
}
