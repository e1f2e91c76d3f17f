package archive

import (
	"vidimus/evidence/picture"
	"vidimus/internal/pdffile"
	"vidimus/pdf/typeset"
)

// Image is a picture that is in the file, and may be drawn any number of times.
type Image struct {
	Width, Height int // upright, in pixels
	ref           pdffile.Ref
	orientation   picture.Orientation
}

// AddImage writes a picture at once, so that only one is held at a time.
func (f *File) AddImage(p picture.Picture) Image {
	defer f.Measure(Images)()
	var mask pdffile.Ref
	if p.Mask != nil {
		mask = f.writeSamples(*p.Mask, 0)
	}
	image := Image{ref: f.writeSamples(p.Samples, mask), orientation: p.Orientation}
	image.Width, image.Height = p.Size()
	f.images = append(f.images, image.ref)
	return image
}

func (f *File) writeSamples(s picture.Samples, mask pdffile.Ref) pdffile.Ref {
	w := &f.objects
	w.Grow(len(s.Data))
	ref := w.New()
	w.Raw("<</Type/XObject/Subtype/Image").Raw(s.Entries)
	if mask != 0 {
		w.Raw("/SMask ").Ref(mask)
	}
	if s.DecodeParms != "" {
		w.Raw("/DecodeParms").Raw(s.DecodeParms)
	}
	w.Raw("/Filter/").Raw(s.Filter).EndStream(s.Data)
	return ref
}

// AppendDrawing appends the operators that draw the image upright in the unit square.
func (i Image) AppendDrawing(content []byte) []byte {
	for _, operand := range i.orientation.Matrix() {
		content = pdffile.AppendNumbers(content, float64(operand))
	}
	return append(pdffile.AppendInt(append(content, "cm/I"...), int(i.ref)), " Do "...)
}

// writeResources writes the one dictionary that all pages share.
func (f *File) writeResources(text *typeset.Session) pdffile.Ref {
	defer f.Measure(Fonts)()
	w := &f.objects
	f.scratch = text.WriteFonts(f.scratch[:0], w)
	if f.fonts != 0 {
		w.BeginPacked(f.fonts).Raw("<<").Bytes(f.scratch).Raw(">>").End()
	}
	resources := w.NewPacked()
	w.Raw("<</Font<<").Bytes(f.scratch).Raw(">>").Bytes(f.colorSpaces).Raw("/XObject<<")
	for _, image := range f.images {
		w.Raw("/I").Int(int(image)).Raw(" ").Ref(image)
	}
	w.Raw(">>>>").End()
	return resources
}
