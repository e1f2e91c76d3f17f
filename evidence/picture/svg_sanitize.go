package picture

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/srwiley/oksvg"
)

// The library passes over what it does not know. So an SVG is written anew from the parts that it is known to draw as a
// browser would, and any other part refuses the file. None of those parts can name a resource or hold a script.

const svgNamespace = "http://www.w3.org/2000/svg"

// maxValueBytes bounds an inherited value, which is read again for each shape.
const maxValueBytes = 256

// svgShapes lists the attributes that give each element's geometry.
var svgShapes = map[string][]string{
	"g": {}, "path": {"d"}, "polyline": {"points"}, "polygon": {"points"}, "line": {"x1", "y1", "x2", "y2"},
	"rect": {"x", "y", "width", "height", "rx", "ry"}, "circle": {"cx", "cy", "r"}, "ellipse": {"cx", "cy", "rx", "ry"},
}

// svgInherited has the initial value of each property that an element hands down.
var svgInherited = properties{
	"fill": "black", "fill-opacity": "1", "fill-rule": "nonzero", "color": "black", "stroke": "none", "stroke-opacity": "1",
	"stroke-width": "1", "stroke-linecap": "butt", "stroke-linejoin": "miter", "stroke-miterlimit": "4", "paint-order": "normal",
}

var (
	// svgInert matches the attributes that change nothing in a drawing without text, clipping or dashes.
	svgInert = regexp.MustCompile(`^(id|class|style|version|baseProfile|role|focusable|lang|overflow|enable-background|clip-rule|` +
		`stroke-dashoffset|isolation|cursor|pointer-events|touch-action|user-select|direction|writing-mode|white-space|inline-size|` +
		`(data|aria|font|text|line|stop|solid|shape|baseline|color-interpolation|-inkscape)-.*|color-interpolation|.*-(rendering|spacing|baseline))$`)
	// svgNeutral matches a property whose value asks for nothing.
	svgNeutral = regexp.MustCompile(`^((stroke-dasharray|clip-path|mask|filter|vector-effect|marker.*):none|display:(inline|block)|` +
		`visibility:visible|mix-blend-mode:normal|preserveAspectRatio:xMidYMid( meet)?)$`)
	svgClassRule = regexp.MustCompile(`^\s*(\.[\w-]+(?:\s*,\s*\.[\w-]+)*)\s*\{([^{}]*)\}`)
	svgNumber    = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(px)?$`)

	svgExponents = strings.NewReplacer("E+", "e", "e+", "e", "E", "e")
	// An arc's two flags need no space after them, and minifiers leave none.
	svgArcs = regexp.MustCompile(`[Aa][-+.,\de\s]+`)
	svgArc  = regexp.MustCompile(strings.NewReplacer("N", `([-+]?(?:\d*\.\d+|\d+\.?)(?:e-?\d+)?)[,\s]*`, "F", `([01])[,\s]*`).Replace("NNNFFNN"))
)

type properties map[string]string

// cleanSVG is a drawing in the plainest SVG, with its box and the size in pixels at which a browser would show it.
type cleanSVG struct {
	markup        []byte
	viewBox       [4]float64
	width, height float64

	decoder       *xml.Decoder
	classes       map[string][]classRule
	rules, shapes int // read so far
	applied       int // bytes of rules, each counted whenever it is applied
}

func leftOut(part string) error {
	return unsupportedError(fmt.Sprintf("with %.60s, which would be left out; convert it to PNG", part))
}

func sanitizeSVG(content []byte) (*cleanSVG, error) {
	s := &cleanSVG{decoder: xml.NewDecoder(bytes.NewReader(content)), classes: map[string][]classRule{}}
	s.decoder.CharsetReader = oksvg.NewReaderLabel
	if err := s.readChildren(svgInherited, 0); !errors.Is(err, io.EOF) {
		return nil, err
	}
	if s.width == 0 {
		return nil, errors.New("it has no svg element")
	}
	return s, nil
}

// readChildren reads up to the end of the open element. At depth 0 that is the end of the file, and an error.
func (s *cleanSVG) readChildren(inherited properties, depth int) error {
	const maxDepth = 64
	for depth <= maxDepth {
		token, err := s.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = s.readElement(token, inherited, depth)
		case xml.EndElement:
			return nil
		case xml.ProcInst:
			if token.Target == "xml-stylesheet" {
				err = leftOut("a linked style sheet")
			}
		case xml.Directive:
			if bytes.Contains(token, []byte("ATTLIST")) {
				err = leftOut("attributes in its document type")
			}
		}
		if err != nil {
			return err
		}
	}
	return errTooComplex
}

func (s *cleanSVG) readElement(element xml.StartElement, inherited properties, depth int) error {
	name := element.Name.Local
	_, known := svgShapes[name]
	switch {
	case depth == 0 && (name != "svg" || s.width != 0):
		return errors.New("it is other markup than one svg element")
	case depth == 0:
	case name == "title", name == "desc", name == "metadata", name == "namedview": // the last holds Inkscape's settings
		return s.decoder.Skip()
	case name == "style":
		return s.readStyleSheet(element)
	case name == "defs": // what it holds is drawn only if something refers to it, and references are refused
		return s.readDefinitions()
	case !known || element.Name.Space != "" && element.Name.Space != svgNamespace:
		return leftOut("a <" + name + "> element")
	}
	own, err := s.propertiesOf(element)
	if err != nil {
		return err
	}
	if own["display"] == "none" && depth > 0 {
		return s.decoder.Skip()
	}
	if s.shapes++; depth == 0 {
		if err := s.readRoot(own); err != nil {
			return err
		}
		name = "g"
	}
	style, err := s.writeElement(name, own, inherited)
	if err != nil {
		return err
	}
	err = s.readChildren(style, depth+1)
	s.markup = append(s.markup, "</g>"...)
	return err
}

func (s *cleanSVG) readDefinitions() error {
	for {
		token, err := s.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == "style" {
				err = s.readStyleSheet(token)
			} else {
				err = s.decoder.Skip()
			}
		case xml.EndElement:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// writeElement opens a group, puts the element's shape into it, and returns what its children inherit.
func (s *cleanSVG) writeElement(name string, own, inherited properties) (properties, error) {
	style, shape, group := maps.Clone(inherited), properties{}, properties{}
	for _, key := range slices.Sorted(maps.Keys(own)) {
		switch value := own[key]; {
		case strings.Contains(value, "url("):
			return nil, leftOut("a reference in " + key)
		case style[key] != "":
			if len(value) > maxValueBytes {
				return nil, errTooComplex
			}
			if value != "inherit" && value != "" {
				style[key] = strings.Replace(value, "transparent", "none", 1)
			}
		case key == "transform":
			group[key] = value
		case key == "opacity":
			opacity, err := parseOpacity(value)
			if err != nil {
				return nil, err
			}
			group[key] = formatNumber(opacity)
		case slices.Contains(svgShapes[name], key):
			var ok bool
			if shape[key], ok = s.geometry(key, value); !ok {
				return nil, leftOut(fmt.Sprintf("%s=%q", key, value))
			}
		case !svgInert.MatchString(key) && !svgNeutral.MatchString(key+":"+value):
			return nil, leftOut(fmt.Sprintf("%s=%q", key, value))
		}
	}
	s.writeTag("g", group, ">")
	if name == "g" {
		return style, nil
	}
	switch name {
	case "polyline", "polygon": // the library drops one of two points
		if points := shape["points"]; points != "" {
			name, shape = "path", properties{"d": "M" + points + map[string]string{"polygon": "Z"}[name]}
		}
	case "rect": // and takes a missing radius for none
		shape["rx"], shape["ry"] = cmp.Or(shape["rx"], shape["ry"], "0"), cmp.Or(shape["ry"], shape["rx"], "0")
	}
	if name == "path" && style["fill-rule"] == "evenodd" && style["fill"] != "none" {
		return nil, leftOut(`the holes of fill-rule="evenodd"`)
	}
	if err := paint(shape, style); err != nil {
		return nil, err
	}
	s.writeTag(name, shape, "/>")
	if len(s.markup) > 2*maxSVGBytes { // what is inherited is written again for each shape
		return nil, errTooComplex
	}
	return style, nil
}

// geometry spells a path or a length as the library reads it.
func (s *cleanSVG) geometry(key, value string) (_ string, ok bool) {
	if key == "d" || key == "points" {
		return svgArcs.ReplaceAllStringFunc(svgExponents.Replace(value), func(arcs string) string {
			return svgArc.ReplaceAllString(arcs, "$1 $2 $3 $4 $5 $6 $7 ")
		}), true
	}
	number, relative := strings.CutSuffix(value, "%")
	if !relative || key == "r" {
		return value, svgNumber.MatchString(value)
	}
	whole := s.viewBox[2]
	if strings.Contains(key, "y") || key == "height" {
		whole = s.viewBox[3]
	}
	percent, err := strconv.ParseFloat(number, 64)
	return formatNumber(percent * whole / 100), err == nil && svgNumber.MatchString(number)
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func (s *cleanSVG) writeTag(name string, attributes properties, end string) {
	tag := bytes.NewBuffer(s.markup)
	tag.WriteString("<" + name)
	for key, value := range attributes {
		tag.WriteString(" " + key + `="`)
		_ = xml.EscapeText(tag, []byte(value)) // a bytes.Buffer takes everything
		tag.WriteByte('"')
	}
	s.markup = append(tag.Bytes(), end...)
}

// readRoot takes the drawing's size and ground out of the root's properties.
func (s *cleanSVG) readRoot(root properties) error {
	s.width, s.height = pixelsOf(root["width"]), pixelsOf(root["height"])
	s.viewBox = [4]float64{0, 0, s.width, s.height}
	box := &s.viewBox
	if given := root["viewBox"]; given != "" {
		if _, err := fmt.Sscan(strings.Join(strings.Fields(strings.ReplaceAll(given, ",", " ")), " "), &box[0], &box[1], &box[2], &box[3]); err != nil {
			return errors.New("its viewBox is not four numbers")
		}
	}
	s.width = cmp.Or(s.width, s.height*box[2]/box[3], box[2])
	s.height = cmp.Or(s.height, s.width*box[3]/box[2])
	if sized := min(s.width, s.height, box[2], box[3]) > 0 && max(s.width, s.height, box[2], box[3], box[0], box[1], -box[0], -box[1]) <= 1e6; !sized {
		return errors.New("it has no size; give it a viewBox")
	}
	if ground := cmp.Or(root["background-color"], root["background"]); ground != "" {
		scale := min(s.width/box[2], s.height/box[3])
		width, height := s.width/scale, s.height/scale
		rect := properties{
			"x": formatNumber(box[0] + (box[2]-width)/2), "y": formatNumber(box[1] + (box[3]-height)/2),
			"width": formatNumber(width), "height": formatNumber(height), "fill": ground,
		}
		if _, err := s.writeElement("rect", rect, svgInherited); err != nil {
			return err
		}
		s.markup = append(s.markup, "</g>"...)
	}
	for _, key := range []string{"x", "y", "width", "height", "viewBox", "background", "background-color"} {
		delete(root, key)
	}
	return nil
}

// pixelsOf returns a length in CSS pixels, or 0 for one that depends on a page around the drawing.
func pixelsOf(length string) float64 {
	number := strings.TrimRight(length, "cimnptx")
	value, _ := strconv.ParseFloat(number, 64)
	return value * map[string]float64{"": 1, "px": 1, "pt": 96.0 / 72, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}[length[len(number):]]
}
