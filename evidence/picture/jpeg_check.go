package picture

import (
	"encoding/binary"
	"errors"
	"image"
	"slices"
)

// jpegChecker follows a JPEG's codes from the first block to the last, without computing a pixel. Beside the
// standard decoder that takes a fraction of the time and almost no memory, and it accepts progressive files with
// restart markers, which that decoder misreads.
type jpegChecker struct {
	size        image.Point
	progressive bool
	components  []*component
	sampling    image.Point    // the largest of any component
	tables      [2][4]*huffman // for DC and for AC coefficients
	quantizers  [4][]byte
	halve       bool // it also decodes the picture at half its size
	interval    int  // of restart markers, in coding units; 0 for none
	unread      int  // bytes after the last block of the latest scan
}

type component struct {
	id, quantizer byte
	sampling      image.Point
	dc, ac        *huffman // in the current scan
	scanned       bool     // its DC coefficients have come
	half          *halfPlane
	nonzero       []uint64 // for each block of a progressive file, the coefficients that have come
}

var errScanHeader = errors.New("a scan's header is invalid")

// checkJPEG also drops what follows the last block of a file without an end marker.
func checkJPEG(f *jpegFile) error {
	return (&jpegChecker{size: f.size(), progressive: f.progressive}).check(f)
}

func (c *jpegChecker) check(f *jpegFile) error {
	for _, segment := range f.segments {
		var err error
		end := 2 + int(binary.BigEndian.Uint16(segment[2:]))
		switch marker, data := segment[1], segment[4:end]; marker {
		case markerHuffman:
			err = c.readTables(data)
		case markerQuantizers:
			err = c.readQuantizers(data)
		case markerInterval:
			if len(data) != 2 {
				return errors.New("its restart interval is invalid")
			}
			c.interval = int(binary.BigEndian.Uint16(data))
		case markerScan:
			err = c.checkScan(data, segment[end:])
		default:
			err = c.readFrame(data)
		}
		if err != nil {
			return err
		}
	}
	if slices.ContainsFunc(c.components, func(k *component) bool { return !k.scanned }) {
		return errCutOff
	}
	if last := &f.segments[len(f.segments)-1]; f.unmarked {
		*last = (*last)[:len(*last)-c.unread]
	}
	return nil
}

func (c *jpegChecker) readFrame(data []byte) error {
	if data[0] != 8 {
		return errors.New("its samples do not have 8 bits, which PDF requires")
	}
	for entry := range slices.Chunk(data[6:], 3) {
		k := &component{id: entry[0], sampling: image.Pt(int(entry[1]>>4), int(entry[1]&15)), quantizer: entry[2]}
		if !k.sampling.In(image.Rect(1, 1, 5, 5)) || k.quantizer > 3 || c.component(k.id) != nil {
			return errFrameHeader
		}
		c.components = append(c.components, k)
		c.sampling = image.Pt(max(c.sampling.X, k.sampling.X), max(c.sampling.Y, k.sampling.Y))
	}
	uneven := func(k *component) bool { return c.sampling.X%k.sampling.X+c.sampling.Y%k.sampling.Y != 0 }
	if n := len(c.components); n == 2 || n > 4 || slices.ContainsFunc(c.components, uneven) {
		return errFrameHeader
	}
	return nil
}

func (c *jpegChecker) component(id byte) *component {
	if i := slices.IndexFunc(c.components, func(k *component) bool { return k.id == id }); i >= 0 {
		return c.components[i]
	}
	return nil
}

func (c *jpegChecker) readTables(data []byte) (err error) {
	for count := 0; len(data) > 0 && err == nil; count++ {
		class, number := data[0]>>4, data[0]&15
		if class > 1 || number > 3 || count == 8 {
			return errHuffmanTable
		}
		c.tables[class][number], data, err = readHuffman(data[1:])
	}
	return err
}

func (c *jpegChecker) readQuantizers(data []byte) error {
	for len(data) > 0 {
		wide, number := int(data[0]>>4), data[0]&15
		size := 1 + 64<<wide
		if wide > 1 || number > 3 || len(data) < size {
			return errors.New("a quantization table is invalid")
		}
		c.quantizers[number], data = data[1:size], data[size:]
	}
	return nil
}

func (c *jpegChecker) checkScan(header, data []byte) error {
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return errScanHeader
	}
	s := &scan{bitReader: bitReader{data: data}, last: 63}
	entries, band := header[1:len(header)-3], header[len(header)-3:]
	if c.progressive {
		s.first, s.last, s.refines = int(band[0]), int(band[1]), band[2]>>4 != 0
		if s.first > s.last || s.last > 63 || s.first == 0 && s.last != 0 || s.first > 0 && header[0] != 1 {
			return errScanHeader
		}
	}
	for entry := range slices.Chunk(entries, 2) {
		k := c.component(entry[0])
		if k == nil || c.quantizers[k.quantizer] == nil || entry[1]&^0x33 != 0 || slices.Contains(s.unit, k) {
			return errScanHeader
		}
		k.dc, k.ac = c.tables[0][entry[1]>>4], c.tables[1][entry[1]&15]
		if s.startsBlocks() && k.dc == nil || s.last > 0 && k.ac == nil {
			return errHuffmanTable
		}
		k.scanned = k.scanned || s.startsBlocks()
		s.unit = append(s.unit, slices.Repeat([]*component{k}, k.sampling.X*k.sampling.Y)...)
	}

	// A scan of one component goes block by block; one of several takes turns, in units that cover them all (A.2).
	perUnit := image.Pt(1, 1)
	if header[0] == 1 {
		s.unit, perUnit = s.unit[:1], s.unit[0].sampling
	}
	if len(s.unit) > 10 {
		return errScanHeader
	}
	across := func(pixels, blocks, sampling int) int { return (pixels*blocks + 8*sampling - 1) / (8 * sampling) }
	units := image.Pt(across(c.size.X, perUnit.X, c.sampling.X), across(c.size.Y, perUnit.Y, c.sampling.Y))
	for _, k := range s.unit {
		if c.halve && k.half == nil {
			size := image.Pt(across(4*c.size.X, k.sampling.X, c.sampling.X), across(4*c.size.Y, k.sampling.Y, c.sampling.Y))
			k.half = newHalfPlane(size, units, image.Pt(k.sampling.X/perUnit.X, k.sampling.Y/perUnit.Y), c.quantizers[k.quantizer])
		}
	}
	err := s.walk(units.X*units.Y, c.interval)
	c.unread = len(s.data)
	return err
}
