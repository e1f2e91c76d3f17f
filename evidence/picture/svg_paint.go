package picture

import (
	"fmt"
	"image/color"
	"strconv"
	"strings"

	"github.com/srwiley/oksvg"
)

// paint gives a shape the fill and the stroke of its style, in a form that the library draws as a browser would.
func paint(shape, style properties) error {
	for _, key := range []string{"stroke-width", "stroke-linecap", "stroke-linejoin", "stroke-miterlimit"} {
		shape[key] = style[key]
	}
	for _, key := range []string{"fill", "stroke"} {
		name := style[key]
		if strings.EqualFold(name, "currentColor") {
			name = style["color"]
		}
		parsed, err := oksvg.ParseSVGColor(name)
		if err != nil {
			return err
		}
		opacity, err := parseOpacity(style[key+"-opacity"])
		if err != nil {
			return err
		}
		shape[key] = "none"
		if c, ok := parsed.(color.NRGBA); ok && c.A > 0 { // the library reads a colour's alpha, but paints it opaque
			shape[key], shape[key+"-opacity"] = fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B), formatNumber(opacity*float64(c.A)/0xff)
		}
	}
	if shape["stroke"] == "none" {
		delete(shape, "stroke-width")
		return nil
	}

	const thinnest = 2.0 / 64 // the library counts in 64ths of a unit, on each side of a line
	width, err := strconv.ParseFloat(strings.TrimSuffix(style["stroke-width"], "px"), 64)
	if err != nil || width != 0 && width < thinnest || !svgNumber.MatchString(style["stroke-width"]) {
		return leftOut(fmt.Sprintf("stroke-width=%q", style["stroke-width"]))
	}
	if order := style["paint-order"] + " fill stroke"; shape["fill"] != "none" && strings.Index(order, "stroke") < strings.Index(order, "fill") {
		return leftOut(fmt.Sprintf("paint-order=%q", style["paint-order"]))
	}
	return nil
}

func parseOpacity(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	opacity, err := strconv.ParseFloat(number, 64)
	if err != nil || !svgNumber.MatchString(number) {
		return 0, leftOut(fmt.Sprintf("an opacity of %q", text))
	}
	if percent {
		opacity /= 100
	}
	return min(max(opacity, 0), 1), nil
}
