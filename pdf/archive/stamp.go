package archive

import (
	"fmt"
	"math"

	"vidimus/internal/pdffile"
	"vidimus/pdf/submitted"
)

// stamp is a form that is drawn over pages.
type stamp struct {
	ref           pdffile.Ref
	width, height float64
	watermark     bool
}

// SetStamp sets what is drawn at the foot of each submitted page that is added before our own.
func (f *File) SetStamp(operators []byte, width, height float64) {
	f.stamps = append(f.stamps, f.writeStamp(operators, width, height))
}

// SetWatermark sets what is drawn across every page, from corner to corner. It comes before the first page is added.
func (f *File) SetWatermark(operators []byte, width, height float64) {
	s := f.writeStamp(operators, width, height)
	s.watermark = true
	f.stamps, f.images = append(f.stamps, s), append(f.images, s.ref)
}

func (f *File) writeStamp(operators []byte, width, height float64) stamp {
	w, fonts := &f.objects, f.Fonts()
	s := stamp{ref: w.New(), width: width, height: height}
	w.Raw("<</Type/XObject/Subtype/Form/BBox[0 0 ").Numbers(width, height)
	w.Raw("]/Resources<</Font ").Ref(fonts).Bytes(f.colorSpaces).Raw(">>").EndStream(operators)
	return s
}

// place lays a stamp on an upright page. One at the foot is outside the margins that printers keep, and smaller on a
// narrow page.
func (s stamp) place(width, height float64) submitted.Matrix {
	if !s.watermark {
		const left, bottom = 18, 7
		scale := min(1, width/(s.width+2*left))
		return submitted.Matrix{scale, 0, 0, scale, left * scale, bottom * scale}
	}
	const share = 0.75 // of the diagonal
	cos, sin := share*width/s.width, share*height/s.width
	centred := submitted.Matrix{1, 0, 0, 1, -s.width / 2, -s.height / 2}
	return centred.Then(submitted.Matrix{cos, sin, -sin, cos, math.Round(width / 2), math.Round(height / 2)})
}

func (s stamp) append(content []byte, prefix string, place submitted.Matrix) []byte {
	return fmt.Appendf(place.Append(append(content, "\n/Artifact BMC q "...)), "/%s%d Do Q EMC\n", prefix, s.ref)
}

// stampPrefix begins the names of the stamps among a submitted page's resources.
const stampPrefix = "VidimusStamp"

// stampResources returns the entries that appendStamps needs among a page's XObjects.
func (f *File) stampResources() (entries []pdffile.Entry) {
	for _, s := range f.stamps {
		entries = append(entries, pdffile.Entry{Key: fmt.Sprint(stampPrefix, s.ref), Value: s.ref.Append(nil)})
	}
	return entries
}

// appendStamps draws the stamps upright on a submitted page.
func (f *File) appendStamps(content []byte, page *submitted.Page) []byte {
	for _, s := range f.stamps {
		content = s.append(content, stampPrefix, s.place(page.Size()).Then(page.FromUpright()))
	}
	return content
}

// appendWatermark draws the watermark, if there is one, on a page of our own.
func (f *File) appendWatermark(content []byte, width, height float64) []byte {
	for _, s := range f.stamps {
		if s.watermark {
			content = s.append(content, "I", s.place(width, height))
		}
	}
	return content
}
