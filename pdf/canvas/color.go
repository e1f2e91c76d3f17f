package canvas

import "math"

// Color is an sRGB colour.
type Color struct{ R, G, B uint8 }

// The two ends of every mixture.
var (
	Black = Color{}
	White = Color{255, 255, 255}
)

// Mix returns c with that share of other stirred in.
func (c Color) Mix(other Color, share float64) Color {
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-share) + float64(b)*share + 0.5) }
	return Color{mix(c.R, other.R), mix(c.G, other.G), mix(c.B, other.B)}
}

// Luminance returns how light the colour is, from 0 to 1, as WCAG defines it.
func (c Color) Luminance() float64 {
	return 0.2126*Linear(float64(c.R)/255) + 0.7152*Linear(float64(c.G)/255) + 0.0722*Linear(float64(c.B)/255)
}

// Linear returns the share of light that an sRGB component, from 0 to 1, stands for.
func Linear(encoded float64) float64 {
	if encoded <= 0.04045 {
		return encoded / 12.92
	}
	return math.Pow((encoded+0.055)/1.055, 2.4)
}
