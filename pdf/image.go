package pdf

import (
	"cmp"
	"fmt"
	"image/color"
	"math"

	"vidimus/evidence"
	"vidimus/evidence/picture"
	"vidimus/pdf/archive"
	"vidimus/pdf/budget"
	"vidimus/pdf/canvas"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

const (
	pointsPerPixel = 0.75 // as a browser would show it
	imageSpace     = 4    // above a section's image
	captionGap     = 3
)

// imageHeight is the most that a section's image takes, unless it is continued over pages.
func (c *composer) imageHeight() float64 { return 0.8 * c.Room() }

// sectionImage places an image under the rest of its section.
func (c *composer) sectionImage(image *evidence.Image, subject string) error {
	embedded, err := c.embedSubmitted(image)
	if err != nil {
		return err
	}
	if picture.IsLong(embedded.Width, embedded.Height) {
		c.longImage(image, embedded, subject)
		return nil
	}
	r := c.NewRow()
	r.Top, r.Whole = imageSpace, true
	if err := c.image(r.Cell(0, c.Width, flow.Start), image, subject, c.Width, c.heightHere(image, embedded), tag.Root); err != nil {
		return err
	}
	c.Place(r)
	return nil
}

// heightHere is imageHeight, or up to a quarter less than the image would take if that saves leaving much of the page
// empty. A fax has no resolution to spare.
func (c *composer) heightHere(image *evidence.Image, embedded embeddedImage) float64 {
	const leastScale = 0.75
	here, _ := c.RoomLeft()
	here -= imageSpace + captionGap + labelStyle.Leading
	if image.Alt != "" {
		here -= cellStyle.Leading * float64(len(c.Text.Break(nil, c.Shape(image.Alt, &cellStyle), c.Width)))
	}
	if c.Fax() || c.NearEnd() || here < leastScale*c.figure(embedded, c.Width, c.imageHeight(), pointsPerPixel, "").Height {
		return c.imageHeight()
	}
	return min(math.Floor(here), c.imageHeight())
}

// turnBackFor goes back to upright pages before a section, also if its image would not fit the rest of a page in landscape.
func (c *composer) turnBackFor(s *evidence.Section) error {
	if c.TurnBack(); !c.Turned() || s.Image == nil || s.Table != nil {
		return nil
	}
	embedded, err := c.embedSubmitted(s.Image)
	if err != nil {
		return err
	}
	const headingAndCaption = 60
	if here, _ := c.RoomLeft(); here < headingAndCaption+c.figure(embedded, c.Width, math.Inf(1), pointsPerPixel, "").Height {
		c.TurnUpright()
	}
	return nil
}

// image adds a document's picture to the current cell. Its frame and caption keep it from passing for the page itself.
func (c *composer) image(r *flow.Row, image *evidence.Image, subject string, maxWidth, maxHeight float64, parent tag.Element) error {
	embedded, err := c.embedSubmitted(image)
	if err != nil {
		return err
	}
	figure := c.submittedFigure(image, embedded, subject, maxWidth, maxHeight)
	r.Figure(figure, parent).Gap(captionGap).Text(c.imageCaption(embedded), &labelStyle, c.tags.Add(parent, tag.Paragraph))
	if image.Alt != "" {
		r.Text(image.Alt, &cellStyle, c.tags.Add(parent, tag.Paragraph))
	}
	return nil
}

func (c *composer) submittedFigure(image *evidence.Image, embedded embeddedImage, subject string, maxWidth, maxHeight float64) flow.Figure {
	figure := c.figure(embedded, maxWidth, maxHeight, pointsPerPixel, cmp.Or(image.Alt, subject, c.labels.SubmittedImage))
	figure.Decorate = c.imageBorder(embedded, figure.Width, figure.Height)
	if embedded.planned != nil {
		embedded.planned.DrawnAt(figure.Width, figure.Height)
		c.fitting.imagesHeight += figure.Height
	}
	return figure
}

func (c *composer) imageCaption(image embeddedImage) string {
	if image.planned != nil && image.planned.Reduced {
		return c.labels.ReducedImage
	}
	return c.labels.SubmittedImage
}

// embeddedImage is a picture that is in the file, and the ground that it needs, if any.
type embeddedImage struct {
	archive.Image
	ground  *color.Gray
	planned *budget.Image // if the document's output has limits
}

// embedSubmitted puts an image into the file, unless it is there.
func (c *composer) embedSubmitted(image *evidence.Image) (embeddedImage, error) {
	if embedded, ok := c.images[image.SHA256]; ok {
		return embedded, nil
	}
	prepared, planned, err := c.prepareImage(image)
	if err != nil {
		return embeddedImage{}, fmt.Errorf("drawing an image: %w", err)
	}
	if c.images == nil {
		c.images = map[evidence.Digest]embeddedImage{}
	}
	embedded := c.embed(prepared)
	embedded.planned = planned
	c.images[image.SHA256] = embedded
	return embedded, nil
}

func (c *composer) prepareImage(image *evidence.Image) (picture.Picture, *budget.Image, error) {
	f := c.fitting
	if f != nil && f.images[image.SHA256] != nil {
		return f.images[image.SHA256].Picture, f.images[image.SHA256], nil
	}
	content := image.Content
	prepared, err := picture.Prepare(content)
	if err == nil && c.Fax() {
		content, prepared, err = picture.InBlack(content, prepared)
	}
	if f == nil || err != nil {
		return prepared, nil, err
	}
	f.images[image.SHA256] = f.plan.Add(content, prepared)
	return prepared, f.images[image.SHA256], nil
}

func (c *composer) embed(p picture.Picture) embeddedImage {
	return embeddedImage{Image: c.File.AddImage(p), ground: p.Ground}
}

// figure scales an image to fit a box, by maxScale at most. Even a sliver stays a point thick.
func (c *composer) figure(image embeddedImage, maxWidth, maxHeight, maxScale float64, alt string) flow.Figure {
	width, height := float64(image.Width), float64(image.Height)
	scale := min(maxScale, maxWidth/width, maxHeight/height)
	figure := flow.Figure{Width: max(1, width*scale), Height: max(1, height*scale), Alt: alt, AppendDrawing: image.AppendDrawing}
	if image.ground != nil {
		figure.Decorate = c.imageBorder(image, figure.Width, figure.Height)
	}
	return figure
}

// imageBorder draws an image's ground, or else a frame.
func (c *composer) imageBorder(image embeddedImage, width, height float64) func(left, top float64) {
	return func(left, top float64) {
		const margin = 2 // ink at the very edge would merge with the paper
		if grey := image.ground; grey != nil {
			c.Canvas.Fill(left-margin, top-margin, width+2*margin, height+2*margin, canvas.Color{R: grey.Y, G: grey.Y, B: grey.Y})
		} else {
			c.Canvas.Frame(left-0.5, top-0.5, width+1, height+1, 0.75, hairline)
		}
	}
}
