package pdf

import (
	"cmp"
	"fmt"
	"image/color"

	"vidimus/evidence"
	"vidimus/evidence/picture"
	"vidimus/pdf/archive"
	"vidimus/pdf/canvas"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// image adds a document's picture to the current cell. Its frame and caption keep it from passing for the page itself.
func (c *composer) image(r *flow.Row, image *evidence.Image, subject string, maxWidth, maxHeight float64, parent tag.Element) error {
	embedded, ok := c.images[image.SHA256]
	if !ok {
		prepared, err := picture.Prepare(image.Content)
		if err != nil {
			return fmt.Errorf("drawing an image: %w", err)
		}
		if c.images == nil {
			c.images = map[evidence.Digest]embeddedImage{}
		}
		embedded = c.embed(prepared)
		c.images[image.SHA256] = embedded
	}

	const pointsPerPixel = 0.75 // as a browser would show it
	figure := c.figure(embedded, maxWidth, maxHeight, pointsPerPixel, cmp.Or(image.Alt, subject, c.labels.SubmittedImage))
	if embedded.ground == nil { // else the ground is its frame
		figure.Decorate = func(left, top float64) {
			c.Canvas.Frame(left-0.5, top-0.5, figure.Width+1, figure.Height+1, 0.75, hairline)
		}
	}
	caption := c.Shape(c.labels.SubmittedImage, &labelStyle)
	r.Figure(figure, parent).Gap(3).Shaped(caption, &labelStyle, c.tags.Add(parent, tag.Paragraph))
	if image.Alt != "" {
		r.Text(image.Alt, &cellStyle, c.tags.Add(parent, tag.Paragraph))
	}
	return nil
}

// embeddedImage is a picture that is in the file, and the ground that it needs, if any.
type embeddedImage struct {
	archive.Image
	ground *color.Gray
}

func (c *composer) embed(p picture.Picture) embeddedImage {
	return embeddedImage{c.File.AddImage(p), p.Ground}
}

// figure scales an image to fit a box, by maxScale at most. Even a sliver stays a point thick.
func (c *composer) figure(image embeddedImage, maxWidth, maxHeight, maxScale float64, alt string) flow.Figure {
	width, height := float64(image.Width), float64(image.Height)
	scale := min(maxScale, maxWidth/width, maxHeight/height)
	figure := flow.Figure{Width: max(1, width*scale), Height: max(1, height*scale), Alt: alt, AppendDrawing: image.AppendDrawing}
	if grey := image.ground; grey != nil {
		const margin = 2 // ink at the very edge would merge with the paper
		figure.Decorate = func(left, top float64) {
			c.Canvas.Fill(left-margin, top-margin, figure.Width+2*margin, figure.Height+2*margin, canvas.Color{R: grey.Y, G: grey.Y, B: grey.Y})
		}
	}
	return figure
}
