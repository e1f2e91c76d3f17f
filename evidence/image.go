package evidence

import (
	"encoding/json/jsontext"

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
}

var imageContentShape = shape[content]{schema: contentShape.schema, read: func(p *parser, into *content) {
	faults := len(p.faults)
	if contentShape.read(p, into); len(p.faults) == faults && !p.stopped {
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
		p.fault(err.Error())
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
	p.images = append(p.images, pendingImage{at: p.pointer(), content: image.bytes})
}

// checkImages comes last because it is the one costly check: a request past a limit is refused without it.
func (p *parser) checkImages() {
	for _, image := range p.images {
		if p.stopped {
			return
		}
		if err := picture.Check(image.content); err != nil {
			p.faultAt(image.at, err.Error())
		}
	}
}
