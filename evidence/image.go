package evidence

import (
	"time"

	"vidimus/evidence/picture"
)

// sentImage is an image before it has been measured.
type sentImage struct {
	content content
	alt     string
}

var imageContentShape = measured(contentShape)

// measured describes content that must be an image.
func measured(s shape[content]) shape[content] {
	return shape[content]{schema: s.schema, read: func(p *parser, into *content) {
		before := len(p.errs)
		if s.read(p, into); len(p.errs) == before && !p.stopped {
			p.measureImage(*into)
		}
	}}
}

var imageObject = &object[sentImage]{
	noun: "an image",
	members: []member[sentImage]{
		optional("content", imageContentShape, func(i *sentImage) *content { return &i.content },
			"A PNG, JPEG, GIF, WebP, TIFF, BMP or SVG file of up to 50 megapixels, as base64 or a data: URI. Needed without part."),
		optional("part", measured(partShape), func(i *sentImage) *content { return &i.content },
			"In the place of content, the name of the part of a multipart request that holds the image."),
		optional("alt", textShape, func(i *sentImage) *string { return &i.alt },
			"What the image shows, for those who cannot see it."),
	},
	check: func(p *parser, image *sentImage, members givenMembers) {
		if !members.hasContent() {
			p.addErrorIn(members, "content", `is missing; an image needs "content", or "part" in its place`)
			return
		}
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
	header, err := picture.Measure(image.bytes)
	if err != nil {
		p.addError(err.Error())
		return
	}
	if p.requestPixels += header.Pixels; p.requestPixels > MaxRequestPixels {
		p.stop(tooManyPixels)
		return
	}
	if p.imageCounts == nil {
		p.imageCounts = map[Digest]bool{}
	}
	p.imageCounts[image.digest] = !header.MayBeLong // which takes pages for each use
	p.checks = append(p.checks, pendingCheck{at: p.pointer(), cost: time.Duration(header.Pixels) * costPerPixel, run: func() error {
		return picture.Check(image.bytes)
	}})
}
