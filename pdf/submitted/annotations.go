package submitted

import (
	"math"
	"slices"

	"vidimus/internal/pdffile"
)

// The flags of an annotation (ISO 32000-1, 12.5.3).
const (
	flagHidden   = 1 << 1
	flagNoRotate = 1 << 4
	flagNoView   = 1 << 5
	flagLocked   = 1<<7 | 1<<9 // and its contents too
)

// passiveSubtypes are the annotations that can be neither filled in nor played.
var passiveSubtypes = []string{
	"Link", "Text", "FreeText", "Line", "Square", "Circle", "Polygon", "PolyLine", "Highlight", "Underline", "Squiggly",
	"StrikeOut", "Stamp", "Caret", "Ink", "FileAttachment", "Watermark", "Redact", "PrinterMark", "TrapNet",
}

// annotation is one that viewers show.
type annotation struct {
	dict    pdffile.Value
	subtype string
	rect    Box
	extent  Box // where viewers draw it if it has no appearance
	flags   int
	passive bool

	// It has at most one of these.
	appearance pdffile.Value
	generated  *fieldDrawing
}

func (d *Document) addAnnotation(page *Page, dict pdffile.Value) error {
	a := annotation{dict: dict, subtype: dict.Get("Subtype").Name(), rect: boxOf(dict.Get("Rect")), flags: max(0, dict.Get("F").Int())}
	if dict.Kind != pdffile.Dict || a.subtype == "Popup" { // which only says where its parent's text opens
		return nil
	}
	a.passive, a.extent = slices.Contains(passiveSubtypes, a.subtype), a.findExtent()
	d.found.active = d.found.active || slices.Contains([]string{"Screen", "Movie", "Sound", "RichMedia", "3D"}, a.subtype)
	hidden := a.flags&(flagHidden|flagNoView) != 0
	a.appearance = appearanceOf(dict, dict.Get("AS").Name())
	if a.subtype == "Widget" {
		d.found.fields = true
		if hidden || a.rect.intersect(page.media).isEmpty() {
			return nil
		}
		if err := d.showField(&a, d.fieldOf(dict)); err != nil {
			return err
		}
	}
	if d.found.hiddenComments = d.found.hiddenComments || hidden; !hidden {
		page.annotations = append(page.annotations, a)
	}
	return nil
}

// appearanceOf returns the stream that shows an annotation in a state, or null.
func appearanceOf(dict pdffile.Value, state string) pdffile.Value {
	normal := dict.Get("AP").Get("N")
	if normal.Kind == pdffile.Dict {
		normal = normal.Get(state)
	}
	if normal.Kind != pdffile.Stream || boxOf(normal.Get("BBox")).isEmpty() {
		return pdffile.Value{}
	}
	return normal
}

// isDrawn reports whether the annotation becomes part of the page's content. On a page that keeps its size, comments
// and links stay annotations. In an exhibit only those do that would otherwise lose their text, target or look.
func (a *annotation) isDrawn(exhibit bool) bool {
	return a.generated != nil || a.appearance.Kind == pdffile.Stream && (!a.passive || exhibit && !a.isOpened())
}

func (a *annotation) isOpened() bool { return a.subtype == "Text" || a.subtype == "FileAttachment" }

func (a *annotation) penWidth() float64 {
	width := math.Abs(a.dict.Get("BS").Get("W").Float())
	if border := a.dict.Get("Border").Items(); len(border) >= 3 {
		width = max(width, math.Abs(border[2].Resolve().Float()))
	}
	return width
}

// findExtent goes by the corners of marked text, as viewers do even where its rectangle is wrong.
func (a *annotation) findExtent() Box {
	corners := a.dict.Get("QuadPoints").Floats()
	if len(corners) < 8 || a.subtype == "Link" {
		return a.rect
	}
	b := Box{corners[0], corners[1], corners[0], corners[1]}
	for ; len(corners) >= 2; corners = corners[2:] {
		b = Box{min(b.Left, corners[0]), min(b.Bottom, corners[1]), max(b.Right, corners[0]), max(b.Top, corners[1])}
	}
	return b
}

// placement lays the appearance on the annotation's rectangle (ISO 32000-1, 12.5.5).
func (a *annotation) placement(page *Page) Matrix {
	place := Matrix{1, 0, 0, 1, a.rect.Left, a.rect.Bottom}
	if a.generated == nil {
		own := identity
		if numbers := a.appearance.Get("Matrix"); len(numbers.Items()) == len(own) {
			own = Matrix(numbers.Floats())
		}
		if bounds := own.bound(boxOf(a.appearance.Get("BBox"))); !bounds.isEmpty() {
			place = stretch(bounds, a.rect)
		}
	}
	if a.flags&flagNoRotate != 0 { // it stays upright, and hangs from its top left corner
		place = place.Then(Matrix{1, 0, 0, 1, -a.rect.Left, -a.rect.Top}).Then(turn(page.quarters)).Then(Matrix{1, 0, 0, 1, a.rect.Left, a.rect.Top})
	}
	return place
}

// The entries of a copied annotation. Any other could act, or lead back into the file that it came from.
var (
	lookKeys = []string{
		"Subtype", "Contents", "T", "Subj", "M", "CreationDate", "RC", "Name", "C", "IC", "CA", "ca", "BM",
		"DA", "DS", "Q", "LE", "IT", "H", "Sy", "Cap", "CP", "Rotate", "OverlayText", "OC", "FS",
	}
	pointKeys    = []string{"QuadPoints", "Vertices", "L", "CL", "InkList"}
	fullSizeKeys = append([]string{"Rect", "AP", "AS", "RD", "LL", "LLE", "LLO", "CO", "FixedPrint"}, pointKeys...)
)

// Annotations writes the links and comments of a page. In an exhibit they move with it, and stay within its frame.
func (c *Copier) Annotations(index int, place Matrix) (refs []pdffile.Ref) {
	page := &c.doc.Pages[index]
	for i := 0; i < len(page.annotations) && !c.Overflowed(); i++ {
		a := &page.annotations[i]
		isLink := a.subtype == "Link"
		if !a.passive || a.isDrawn(c.exhibit) && !isLink || c.exhibit && a.extent.intersect(page.crop).isEmpty() {
			continue
		}
		dict := c.objects.AppendChosen([]byte("<</Type/Annot"), a.dict, lookKeys...)
		const widestPen = 6 // viewers let a pen paint beyond its annotation, and so over an exhibit's frame
		if c.exhibit && a.penWidth() > widestPen {
			dict = append(pdffile.AppendInt(append(dict, "/BS<</W "...), widestPen), ">>"...)
		} else {
			dict = c.objects.AppendChosen(dict, a.dict, "Border", "BS", "BE")
		}
		if c.exhibit {
			dict = place.bound(a.extent.intersect(page.crop)).append(append(dict, "/Rect"...))
			for _, key := range pointKeys {
				if points := a.dict.Get(key); points.Kind == pdffile.Array {
					dict = c.appendPoints(append(append(dict, '/'), key...), points, page.crop, place, 0)
				}
			}
		} else {
			dict = c.objects.AppendChosen(dict, a.dict, fullSizeKeys...)
		}
		if isLink {
			target := c.appendTarget(nil, a.dict)
			if target == nil { // it keeps its look and leads nowhere; some readers fail on a link with no target at all
				target = append(c.PageRef(index).Append([]byte("/Dest[")), "/XYZ null null null]"...)
			}
			dict = append(dict, target...)
		}
		refs = append(refs, c.w.NewPacked())
		c.w.Bytes(dict).Raw("/F ").Int(a.flags | flagLocked).Raw("/P ").Ref(c.PageRef(index)).Raw(">>").End()
		c.overflows(len(dict))
	}
	c.objects.Flush()
	return refs
}

// appendPoints transforms an array of coordinates, or an array of such arrays.
func (c *Copier) appendPoints(dst []byte, points pdffile.Value, within Box, place Matrix, depth int) []byte {
	dst = append(dst, '[')
	for items := points.Items(); len(items) > 0 && len(dst) <= c.room; items = items[1:] {
		if item := items[0].Resolve(); item.Kind == pdffile.Array && depth == 0 {
			dst = c.appendPoints(dst, item, within, place, 1)
		} else if len(items) > 1 {
			items = items[1:]
			x, y := place.apply(max(within.Left, min(item.Float(), within.Right)), max(within.Bottom, min(items[0].Resolve().Float(), within.Top)))
			dst = pdffile.AppendNumbers(dst, x, y)
		}
	}
	return append(dst, ']')
}
