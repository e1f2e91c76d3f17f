package evidence

import (
	"context"
	"encoding/json/jsontext"
	"time"

	"vidimus/evidence/picture"
)

// sentImage is an image before it has been measured.
type sentImage struct {
	content content
	alt     string
}

// pendingImage is an image whose header is right, and whose pixels have yet to be checked.
type pendingImage struct {
	at      jsontext.Pointer
	content []byte
	pixels  int
}

var imageContentShape = shape[content]{schema: contentShape.schema, read: func(p *parser, into *content) {
	before := len(p.errs)
	if contentShape.read(p, into); len(p.errs) == before && !p.stopped {
		p.measureImage(*into)
	}
}}

var imageObject = &object[sentImage]{
	noun: "an image",
	members: []member[sentImage]{
		required("content", imageContentShape, func(i *sentImage) *content { return &i.content },
			"A PNG, JPEG, GIF or WebP file of up to 50 megapixels, as base64 or a data: URI."),
		optional("alt", textShape, func(i *sentImage) *string { return &i.alt },
			"What the image shows, for those who cannot see it."),
	},
	check: func(p *parser, image *sentImage, members givenMembers) {
		p.replaceContent(members, image.content.digest)
	},
}

// imageShape also takes the content alone, which is how a signature pad hands over its drawing.
var imageShape = shape[*Image]{schema: imageObject.schema, read: func(p *parser, into **Image) {
	var sent sentImage
	if p.kind == '"' {
		imageContentShape.read(p, &sent.content)
		p.json = append(p.json, '{')
		p.writeDigest(sent.content.digest)
		p.json = append(p.json, '}')
	} else {
		imageObject.read(p, &sent)
	}
	*into = &Image{Content: sent.content.bytes, Alt: sent.alt, SHA256: sent.content.digest}
}}

// measureImage counts an image against the limits by its header alone.
func (p *parser) measureImage(image content) {
	if p.imageCounts[image.digest] {
		return
	}
	pixels, err := picture.Measure(image.bytes)
	if err != nil {
		p.addError(err.Error())
		return
	}
	if p.requestPixels += pixels; p.requestPixels > MaxRequestPixels {
		p.stop(tooManyPixels)
		return
	}
	if p.imageCounts == nil {
		p.imageCounts = map[Digest]bool{}
	}
	p.imageCounts[image.digest] = true
	p.images = append(p.images, pendingImage{at: p.pointer(), content: image.bytes, pixels: pixels})
}

// ImageCost estimates how long CheckImages takes, from the images' headers.
func (b *Batch) ImageCost() (cost time.Duration) {
	for _, image := range b.images {
		cost += time.Duration(image.pixels) * costPerPixel
	}
	return cost
}

// CheckImages decodes the images, which is the one costly check. It fails with an *InvalidError, or when ctx ends.
func (b *Batch) CheckImages(ctx context.Context) error {
	var errs []FieldError
	for _, image := range b.images {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := picture.Check(image.content); err != nil {
			if errs = append(errs, FieldError{Pointer: string(image.at), Detail: err.Error()}); len(errs) == MaxErrors {
				break
			}
		}
	}
	if errs != nil {
		return &InvalidError{Errors: errs}
	}
	return nil
}
