package pdf

import (
	"fmt"
	"math"

	"vidimus/evidence"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// longImage draws an image at the width that it would have if it were short, over as many pages as it takes.
func (c *composer) longImage(image *evidence.Image, embedded embeddedImage, subject string) {
	const (
		overlap     = 24 // so that a line of text which is cut on one page is whole on the next
		captionRoom = 40
	)
	whole := c.submittedFigure(image, embedded, subject, c.Width, math.Inf(1))
	here, next := c.RoomLeft()
	if here < c.Room()/4 {
		here = max(next, c.Room()/4)
	}
	first, later := math.Floor(here)-captionRoom, c.Room()-captionRoom
	parts := 1 + int(math.Ceil(max(0, whole.Height-first)/(later-overlap)))

	for part, top, height := 1, 0.0, first; part <= parts; part, top, height = part+1, top+height-overlap, later {
		height = min(height, whole.Height-top)
		figure := whole
		figure.Height, figure.Decorate = height, c.imageBorder(embedded, whole.Width, height)
		figure.AppendDrawing = func(content []byte) []byte {
			content = fmt.Appendf(content, "0 0 1 1 re W n 1 0 0 %.5f 0 %.5f cm ", whole.Height/height, (top+height-whole.Height)/height)
			return whole.AppendDrawing(content)
		}
		caption := c.imageCaption(embedded)
		if parts > 1 {
			caption += " · " + fill(fill(c.labels.ImagePart, "{part}", part), "{parts}", parts)
		}
		r := c.NewRow()
		r.Top = imageSpace
		r.Cell(0, c.Width, flow.Start).Figure(figure, tag.Root).Gap(captionGap).Text(caption, &labelStyle, c.tags.Add(tag.Root, tag.Paragraph))
		if part == parts && image.Alt != "" {
			r.Text(image.Alt, &cellStyle, c.tags.Add(tag.Root, tag.Paragraph))
		}
		c.Place(r)
	}
}
