package pdf

import (
	"fmt"
	"math"
	"strconv"

	"vidimus/evidence"
	"vidimus/pdf/budget"
)

// fitting is what the drawings of one document with limits on its output have in common.
type fitting struct {
	plan   budget.Plan
	images map[evidence.Digest]*budget.Image

	// Of the latest drawing.
	imagesHeight     float64
	byBytes, byPages string // what took the most
}

// fit draws a document with its images as sent, and then again with smaller ones until it is within its limits.
func (r *Renderer) fit(dst []byte, doc *evidence.Document, issue Issue) (Output, error) {
	limits, f := doc.Output, &fitting{images: map[evidence.Digest]*budget.Image{}}
	for first := true; ; first = false {
		f.imagesHeight = 0
		out, err := r.render(dst, doc, issue, f)
		if err != nil {
			return Output{}, err
		}
		size := len(out.PDF) - len(dst)
		if limits.MaxPages > 0 && out.Pages > limits.MaxPages {
			return Output{}, &TooLargeError{Bytes: size, Pages: out.Pages, MaxPages: limits.MaxPages, Largest: f.byPages}
		}

		rest := size - f.plan.Bytes()
		changed := first && limits.ImageDPI > 0 && f.plan.LimitResolution(limits.ImageDPI)
		if room := limits.MaxBytes - issue.SealBytes - rest; limits.MaxBytes > 0 && f.plan.Bytes() > room {
			const margin = 50 // a fiftieth is left for errors of estimate, which would cost another encoding
			changed = f.plan.Shrink(room-limits.MaxBytes/margin) || changed
		}
		if !changed {
			out.Warnings = append(out.Warnings, f.warnings(doc)...)
			out.maxBytes, out.largest = limits.MaxBytes, f.byBytes
			return out, out.CheckSize(size)
		}
	}
}

// CheckSize returns a *TooLargeError if a file of that size, such as this one sealed, passes the document's limit.
func (o Output) CheckSize(size int) error {
	if o.maxBytes == 0 || size <= o.maxBytes {
		return nil
	}
	return &TooLargeError{Bytes: size, Pages: o.Pages, MaxBytes: o.maxBytes, Largest: o.largest}
}

// noteLargest finds what took the most bytes of a finished file, and roughly what took the most pages.
func (f *fitting) noteLargest(c *composer, out Output, size int) {
	const rowHeight = 19
	var tables, submitted float64
	for _, pages := range out.Submitted {
		submitted += float64(pages.Last - pages.First + 1)
	}
	for i := range c.doc.Sections {
		if table := c.doc.Sections[i].Table; table != nil {
			tables += rowHeight * float64(len(table.Rows)) / c.Room()
		}
	}
	images := f.imagesHeight / c.Room()
	f.byBytes = c.File.Largest(size)
	switch text := float64(out.Pages) - images - tables - submitted; max(images, tables, submitted, text) {
	case submitted:
		f.byPages = "submitted pages"
	case images:
		f.byPages = "images"
	case tables:
		f.byPages = "tables"
	default:
		f.byPages = "text"
	}
}

// warnings names the first few images that were reduced, or could not be.
func (f *fitting) warnings(doc *evidence.Document) (warnings []string) {
	const named = 20
	count := 0
	warn := func(list string, index int, sent *evidence.Image) {
		if sent == nil {
			return
		}
		if image := f.images[sent.SHA256]; image != nil && (image.Reduced || image.Err != nil) {
			if count++; count <= named {
				warnings = append(warnings, fmt.Sprintf("The image at /%s/%d/image %s.", list, index, describeReduction(image)))
			}
		}
	}
	for i := range doc.Parties {
		warn("parties", i, doc.Parties[i].Image)
	}
	for i := range doc.Sections {
		warn("sections", i, doc.Sections[i].Image)
	}
	if count > named {
		warnings = append(warnings, fmt.Sprintf("%d more images were reduced, as their captions say, or could not be.", count-named))
	}
	return warnings
}

func describeReduction(image *budget.Image) string {
	if image.Err != nil {
		return image.Err.Error() + ", so it could not be reduced and is drawn as sent"
	}
	from, to, stored := image.Original, image.Picture, ""
	if from.Orientation >= 5 {
		from.Width, from.Height, to.Width, to.Height = from.Height, from.Width, to.Height, to.Width
	}
	if image.Quality > 0 {
		stored = " as a JPEG of quality " + strconv.Itoa(image.Quality)
	}
	change := fmt.Sprintf("was reduced from %d × %d pixels to %d × %d", from.Width, from.Height, to.Width, to.Height)
	if from.Width == to.Width && from.Height == to.Height {
		change = fmt.Sprintf("was reduced in bytes, and is stored at its own %d × %d pixels", from.Width, from.Height)
	}
	return fmt.Sprintf("%s%s, which is %.0f dpi as drawn. evidence.json has the digest of the original", change, stored, math.Round(image.DPI()))
}
