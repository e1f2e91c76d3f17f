package picture

import (
	"image"
	"math"
)

// A JPEG's lowest 4 × 4 frequencies are the same picture at half the size. To decode only those takes half the time
// and a quarter of the memory, which image/jpeg cannot do.

// halfGrids returns the planes of an ordinary grey or YCbCr JPEG at half their size, or nil for any other.
func (f *jpegFile) halfGrids() []grid {
	if f.progressive || f.scans != 1 || f.colors() != 1 && (f.colors() != 3 || f.transform() != 1) {
		return nil
	}
	c := &jpegChecker{size: f.size(), halve: true}
	if c.check(f) != nil {
		return nil
	}
	grids := make([]grid, len(c.components))
	for i, k := range c.components {
		grids[i] = k.half.grid
	}
	return grids
}

// halfPlane takes in a component's blocks, in the order of a scan.
type halfPlane struct {
	grid
	perUnit image.Point
	across  int // units in a row
	blocks  int // so far
	dc      int
	scales  [64]float32 // by place in the scan: the quantizer and the transform's factors
}

const unused = 16

// lowFrequencies gives each coefficient's place among the 4 × 4, by its place in the scan (T.81, figure 5).
var lowFrequencies = func() (places [64]uint8) {
	for i := range places {
		places[i] = unused
	}
	for place, inScan := range [16]int{0, 1, 5, 6, 2, 4, 7, 13, 3, 8, 12, 17, 9, 11, 18, 24} {
		places[inScan] = uint8(place)
	}
	return places
}()

func newHalfPlane(size, units, perUnit image.Point, quantizers []byte) *halfPlane {
	p := &halfPlane{grid: grid{stride: 4 * units.X * perUnit.X, channels: 1, size: size}, perUnit: perUnit, across: units.X}
	p.pix = make([]byte, p.stride*4*units.Y*perUnit.Y)
	// The cosine makes each sample the mean of the two that it stands for.
	factor := func(u uint8) float64 {
		return [4]float64{math.Sqrt2 / 4, 0.5, math.Sqrt2 / 4, 0.5}[u] * math.Cos(float64(u)*math.Pi/16)
	}
	for i, place := range lowFrequencies {
		quantizer := float64(quantizers[i])
		if len(quantizers) > 64 {
			quantizer = 256*float64(quantizers[2*i]) + float64(quantizers[2*i+1])
		}
		if place != unused {
			p.scales[i] = float32(quantizer * factor(place%4) * factor(place/4))
		}
	}
	return p
}

// signed reads a coefficient of that many bits (F.2.2.1).
func (s *scan) signed(size uint8) int {
	value := s.take(size)
	return value - (value-1<<size>>1)>>63&(1<<size-1)
}

// halveBlock is startBlock for a sequential file, and keeps the samples.
func (s *scan) halveBlock(k *component) {
	p := k.half
	var b [unused + 1]float32
	p.dc += s.signed(s.symbol(k.dc) & 15)
	b[0] = float32(p.dc)*p.scales[0] + 128.5
	for at := 1; at < 64; at++ {
		symbol := s.symbol(k.ac)
		run, size := symbol>>4, symbol&15
		if size == 0 && run != longestRun {
			break
		}
		if at += int(run); at < 64 {
			b[lowFrequencies[at]] = float32(s.signed(size)) * p.scales[at]
		}
	}

	unit, inUnit := p.blocks/(p.perUnit.X*p.perUnit.Y), p.blocks%(p.perUnit.X*p.perUnit.Y)
	x, y := unit%p.across*p.perUnit.X+inUnit%p.perUnit.X, unit/p.across*p.perUnit.Y+inUnit/p.perUnit.X
	p.blocks++
	for u := range 4 {
		b[u], b[4+u], b[8+u], b[12+u] = inverseDCT(b[u], b[4+u], b[8+u], b[12+u])
	}
	clamp := func(sample float32) byte { return byte(min(max(int(sample), 0), 255)) }
	for v := range 4 {
		s0, s1, s2, s3 := inverseDCT(b[4*v], b[4*v+1], b[4*v+2], b[4*v+3])
		row := p.pix[(4*y+v)*p.stride+4*x:][:4]
		row[0], row[1], row[2], row[3] = clamp(s0), clamp(s1), clamp(s2), clamp(s3)
	}
}

func inverseDCT(f0, f1, f2, f3 float32) (s0, s1, s2, s3 float32) {
	const cos, sin = 0.92387953, 0.38268343 // of π/8
	outer, inner := cos*f1+sin*f3, sin*f1-cos*f3
	return f0 + f2 + outer, f0 - f2 + inner, f0 - f2 - inner, f0 + f2 - outer
}
