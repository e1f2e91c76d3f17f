package truetype

import (
	"math"

	ot "github.com/go-text/typesetting/font/opentype"
)

const (
	onCurve = 1

	// With this many quadratic curves for a cubic one, the error is less than that of rounding to whole units.
	curvesPerCubic = 4
)

type point struct {
	x, y float64
	flag byte
}

// entryOf converts a PostScript outline to an entry of the glyf table.
func entryOf(segments []ot.Segment) []byte {
	var points []point
	var contourEnds []int
	for _, segment := range segments {
		to := func(i int) point { return point{float64(segment.Args[i].X), float64(segment.Args[i].Y), onCurve} }
		switch {
		case len(points) == 0 || segment.Op == ot.SegmentOpMoveTo:
			points, contourEnds = append(points, to(0)), append(contourEnds, 0)
		case segment.Op == ot.SegmentOpCubeTo:
			points = appendCubic(points, [4]point{points[len(points)-1], to(0), to(1), to(2)})
		default:
			points = append(points, to(0))
		}
		contourEnds[len(contourEnds)-1] = len(points) - 1
	}
	if len(points) == 0 {
		return nil
	}

	var flags, xs, ys []byte
	var x, y int
	ink := Box{math.MaxInt, math.MaxInt, math.MinInt, math.MinInt}
	for _, p := range points {
		nextX, nextY := int(math.Round(p.x)), int(math.Round(p.y))
		flags, xs, ys = append(flags, p.flag), appendWords(xs, nextX-x), appendWords(ys, nextY-y)
		x, y = nextX, nextY
		ink = Box{min(ink.Left, x), min(ink.Bottom, y), max(ink.Right, x), max(ink.Top, y)}
	}
	entry := appendWords(nil, len(contourEnds), ink.Left, ink.Bottom, ink.Right, ink.Top)
	entry = appendWords(appendWords(entry, contourEnds...), 0)
	return append(append(append(entry, flags...), xs...), ys...)
}

// appendCubic appends a spline of quadratic curves. TrueType implies a point on it midway between two controls.
func appendCubic(points []point, c [4]point) []point {
	for i := range curvesPerCubic {
		from, to := float64(i)/curvesPerCubic, float64(i+1)/curvesPerCubic
		start, middle, end := along(c, from), along(c, (from+to)/2), along(c, to)
		points = append(points, point{x: 2*middle.x - (start.x+end.x)/2, y: 2*middle.y - (start.y+end.y)/2})
	}
	return append(points, c[3])
}

func along(c [4]point, t float64) point {
	var p point
	for i, weight := range [4]float64{(1 - t) * (1 - t) * (1 - t), 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t), t * t * t} {
		p.x, p.y = p.x+weight*c[i].x, p.y+weight*c[i].y
	}
	return p
}
