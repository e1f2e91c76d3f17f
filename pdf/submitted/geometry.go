package submitted

import (
	"math"
	"strconv"

	"vidimus/internal/pdffile"
)

// Box is a rectangle in PDF's coordinates.
type Box struct{ Left, Bottom, Right, Top float64 }

func boxOf(array pdffile.Value) Box {
	if len(array.Items()) != 4 {
		return Box{}
	}
	n := array.Floats()
	return Box{min(n[0], n[2]), min(n[1], n[3]), max(n[0], n[2]), max(n[1], n[3])}
}

func (b Box) width() float64  { return b.Right - b.Left }
func (b Box) height() float64 { return b.Top - b.Bottom }

// isEmpty is true also of a box too thin to divide by.
func (b Box) isEmpty() bool { return b.width() < 1e-3 || b.height() < 1e-3 }

func (b Box) intersect(other Box) Box {
	return Box{max(b.Left, other.Left), max(b.Bottom, other.Bottom), min(b.Right, other.Right), min(b.Top, other.Top)}
}

func (b Box) append(dst []byte) []byte {
	return append(appendExact(append(dst, '['), b.Left, b.Bottom, b.Right, b.Top), ']')
}

// Matrix is a transformation, as the operator cm takes it.
type Matrix [6]float64

var identity = Matrix{1, 0, 0, 1, 0, 0}

// Then returns the transformation that applies m, and then n.
func (m Matrix) Then(n Matrix) Matrix {
	x, y := n.apply(m[4], m[5])
	return Matrix{m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3], x, y}
}

// Append appends the operator that applies m.
func (m Matrix) Append(dst []byte) []byte { return append(appendExact(dst, m[:]...), "cm "...) }

func (m Matrix) apply(x, y float64) (float64, float64) {
	return x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]
}

func (m Matrix) bound(b Box) Box {
	out := Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	for _, corner := range [...][2]float64{{b.Left, b.Bottom}, {b.Left, b.Top}, {b.Right, b.Bottom}, {b.Right, b.Top}} {
		x, y := m.apply(corner[0], corner[1])
		out = Box{min(out.Left, x), min(out.Bottom, y), max(out.Right, x), max(out.Top, y)}
	}
	return out
}

// stretch returns the transformation that lays one box on another.
func stretch(from, to Box) Matrix {
	x, y := to.width()/from.width(), to.height()/from.height()
	return Matrix{x, 0, 0, y, to.Left - from.Left*x, to.Bottom - from.Bottom*y}
}

// turn returns the rotation by so many right angles, anticlockwise.
func turn(quarters int) Matrix {
	return [...]Matrix{identity, {0, 1, -1, 0, 0, 0}, {-1, 0, 0, -1, 0, 0}, {0, -1, 1, 0, 0, 0}}[quarters&3]
}

// appendExact appends numbers with the decimals that keep a copied page's pixels, and a space after each.
func appendExact(dst []byte, numbers ...float64) []byte {
	for _, n := range numbers {
		n = max(math.MinInt32, min(n, math.MaxInt32))
		dst = append(strconv.AppendFloat(dst, math.Round(n*1e9)/1e9+0, 'f', -1, 64), ' ')
	}
	return dst
}
