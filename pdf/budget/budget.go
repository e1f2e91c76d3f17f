// Package budget decides how far each of a document's images is reduced, so that together they fit a number of bytes.
package budget

import (
	"slices"

	"vidimus/evidence/picture"
)

// maxKeptPixels bounds the decoded images that are kept between estimating and encoding. The rest are decoded twice.
const maxKeptPixels = 64_000_000

// Plan holds a document's images. The zero Plan is empty.
type Plan struct {
	images            []*Image
	keptPixels        int
	shrunk, usedSpare bool
}

// Add takes in a file, and the picture that [picture.Prepare] made of it.
func (p *Plan) Add(content []byte, original picture.Picture) *Image {
	image := &Image{Original: original, Version: Version{Picture: original}, largest: Version{Picture: original}, content: content, maxScale: 1}
	p.images = append(p.images, image)
	return image
}

// Bytes returns what the pictures take as they are now.
func (p *Plan) Bytes() (bytes int) {
	for _, image := range p.images {
		bytes += image.Picture.Bytes()
	}
	return bytes
}

// LimitResolution reduces each image that is drawn at more than dpi, and reports whether any was. It goes before Shrink.
func (p *Plan) LimitResolution(dpi int) (changed bool) {
	for _, image := range p.images {
		scale := float64(dpi) / image.DPI()
		if scale >= 1 {
			continue
		}
		image.maxScale = scale
		reducer := p.decode(image)
		switch {
		case reducer == nil:
			continue
		case image.isJPEG():
			image.largest = Version{Picture: reducer.JPEG(scale, bestQuality), Reduced: true, Quality: bestQuality}
		default:
			image.largest = Version{Picture: reducer.Lossless(scale), Reduced: true}
		}
		image.Version, changed = image.largest, true
	}
	return changed
}

// Shrink reduces the images until their estimated size is within bytes, or none can be reduced further. It reports
// whether any was. Since it goes by estimates, it may have to be called again.
func (p *Plan) Shrink(bytes int) (changed bool) {
	p.halveIfFarOver(bytes)
	// Photographs go first. Then as few screenshots as will do lose what no printer shows, and only then all lose more.
	excess := p.lower(p.images, p.Bytes()-bytes, true, drawingDPI)
	heaviest := slices.SortedStableFunc(slices.Values(p.images), func(a, b *Image) int { return b.Picture.Bytes() - a.Picture.Bytes() })
	for one := range slices.Chunk(heaviest, 1) {
		excess = p.lower(one, excess, false, printDPI)
	}
	excess = p.lower(p.images, excess, false, 0)
	excess = p.lower(p.images, excess, true, 0)
	// Steps are taken back only twice. All else goes down, so repeated calls come to an end.
	if !p.shrunk {
		p.shrunk = true
		p.raise(-excess, (*Image).bytesAt) // a last step may have saved far more than was needed
	}
	changed = p.makeChosen()
	if spare := bytes - p.Bytes(); changed && !p.usedSpare && spare > bytes/10 {
		p.usedSpare = true
		p.useSpare(spare)
	}
	return changed
}

// halveIfFarOver rules out copies of more than half the size, which are slow to make, when the JPEGs have so little room
// that even a quarter of their pixels is too much.
func (p *Plan) halveIfFarOver(bytes int) {
	jpegs := 0
	for _, image := range p.images {
		if image.isJPEG() {
			jpegs += image.Picture.Bytes()
		}
	}
	if room := bytes - (p.Bytes() - jpegs); 5*room > jpegs {
		return
	}
	for _, image := range p.images {
		if image.isJPEG() && image.steps == nil && side(image.Original)/2 >= max(drawingDPI*image.inches, longerSide) {
			image.maxScale = min(image.maxScale, 0.5)
		}
	}
}

// useSpare makes up for estimates that were far too high, unless the larger images then do not fit.
func (p *Plan) useSpare(spare int) {
	bytes, before := p.Bytes()+spare, make([]Image, len(p.images))
	for i, image := range p.images {
		before[i] = *image
		before[i].steps = slices.Clone(image.steps)
	}
	p.raise(spare, (*Image).sampleAt)
	if p.makeChosen(); p.Bytes() > bytes {
		for i, image := range p.images {
			*image = before[i]
		}
	}
}

func (p *Plan) makeChosen() (changed bool) {
	for _, image := range p.images {
		if image.chosen != image.made {
			image.makeChosen(p.decode(image))
			changed = true
		}
	}
	return changed
}

// lower takes steps with the photographs or with the others, sharpest first and down to leastDPI, and returns the excess left.
func (p *Plan) lower(images []*Image, excess int, photos bool, leastDPI float64) int {
	if excess <= 0 {
		return excess
	}
	var open []*Image
	for _, image := range images {
		if image.steps == nil && (image.mayBePhoto() || !photos) {
			if reducer := p.decode(image); reducer != nil {
				image.listSteps(reducer)
			}
		}
		if image.photo == photos {
			open = append(open, image)
		}
	}
	const alike = 0.95 // images of about one resolution take their steps in turn
	for len(open) > 0 {
		open = slices.DeleteFunc(open, func(image *Image) bool {
			return image.chosen+1 >= len(image.steps) || image.dpiAt(image.chosen+1) < leastDPI
		})
		level := 0.0
		for _, image := range open {
			level = max(level, image.dpiAt(image.chosen+1))
		}
		for _, image := range open {
			if image.dpiAt(image.chosen+1) < alike*level {
				continue
			}
			excess -= image.bytesAt(image.chosen) - image.bytesAt(image.chosen+1)
			if image.chosen++; excess <= 0 {
				return excess
			}
		}
	}
	return excess
}

// raise takes steps back while spare bytes last, with the photographs last.
func (p *Plan) raise(spare int, estimate func(*Image, int) int) {
	for _, photos := range []bool{false, true} {
		open := slices.DeleteFunc(slices.Clone(p.images), func(image *Image) bool { return image.photo != photos })
		for len(open) > 0 {
			open = slices.DeleteFunc(open, func(image *Image) (done bool) {
				if image.chosen == 0 {
					return true
				}
				cost := estimate(image, image.chosen-1) - image.bytesAt(image.chosen)
				if cost <= spare {
					image.chosen, spare = image.chosen-1, spare-cost
					return false
				}
				return true
			})
		}
	}
}

// decode returns nil for one of the few images that only viewers can decode.
func (p *Plan) decode(image *Image) *picture.Reducer {
	if image.reducer != nil || image.Err != nil {
		return image.reducer
	}
	reducer, err := picture.NewReducer(image.content, image.Original, image.maxScale)
	if pixels := image.Original.Width * image.Original.Height; p.keptPixels+pixels <= maxKeptPixels {
		image.reducer, p.keptPixels = reducer, p.keptPixels+pixels
	}
	image.Err = err
	return reducer
}
