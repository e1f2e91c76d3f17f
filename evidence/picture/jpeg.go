package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"slices"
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
	progressive bool
	restarts    bool
	jfif        bool
	adobe       []byte // the data of Adobe's segment
	orientation Orientation
	scans       int
	finished    map[byte]uint64 // by component: the coefficients whose last bit a scan has brought
	unmarked    bool            // no end marker follows the last scan
}

func readJPEG(content []byte) (file, error) {
	f := &jpegFile{finished: map[byte]uint64{}}
	for rest := content[2:]; f.frame == nil || checkSize(f.size()) == nil; {
		rest = rest[nextMarker(rest):]
		if len(rest) >= 2 && rest[1] == markerEnd {
			break
		}
		if f.unmarked = f.hasEveryScan(); f.unmarked { // some phones end there, or go on with data of their own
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
		f.frame, f.progressive = data, marker == markerProgressive
	case marker == markerScan:
		f.scans++
		f.noteScan(data)
	case marker == markerInterval:
		f.restarts = f.restarts || !bytes.Equal(data, []byte{0, 0})
	case marker == markerHuffman, marker == markerQuantizers:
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

// noteScan goes by a scan's header, which is checked later.
func (f *jpegFile) noteScan(header []byte) {
	if len(header) == 0 || len(header) < 4+2*int(header[0]) {
		return
	}
	entries, band := header[1:][:2*int(header[0])], header[1+2*int(header[0]):]
	coefficients := ^uint64(0)
	if f.progressive {
		if coefficients = (2<<band[1] - 1) &^ (1<<band[0] - 1); band[2]&15 != 0 {
			return
		}
	}
	for entry := range slices.Chunk(entries, 2) {
		f.finished[entry[0]] |= coefficients
	}
}

func (f *jpegFile) hasEveryScan() bool {
	if f.frame == nil {
		return false
	}
	for component := range slices.Chunk(f.frame[6:], 3) {
		if f.finished[component[0]] != ^uint64(0) {
			return false
		}
	}
	return true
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

func (f *jpegFile) pixels() (image.Image, error) {
	const fullSampling = 0x11
	if f.progressive && f.restarts && f.frame[7] != fullSampling {
		return nil, unsupportedError("that is progressive and has restart markers")
	}
	return f.encoded().pixels()
}

func (f *jpegFile) prepare() (Picture, error) {
	if f.unmarked { // only its codes tell where the image ends and the phone's own data begins
		if err := checkJPEG(f); err != nil {
			return Picture{}, err
		}
	}
	if f.needsDecoding() {
		return f.encoded().prepare()
	}
	return Picture{Samples: jpegSamples(f.size(), f.colors(), f.stripped()), Orientation: f.orientation}, nil
}
