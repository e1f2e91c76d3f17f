package budget

import (
	"math"

	"vidimus/evidence/picture"
)

// Legibility: no image is reduced past any of these to save bytes.
const (
	photoDPI     = 150
	drawingDPI   = 200  // for a screenshot or a scan, whose text is small
	drawingScale = 0.5  // the text of a dense screen has twice the pixels that it needs
	longerSide   = 1000 // in pixels, since a reader zooms in on what is drawn small
)

// printDPI is the resolution past which a printed page shows nothing more.
const printDPI = 300

// The qualities of JPEG: the first saving, the one for each smaller size, and the last resort.
const bestQuality, usualQuality, leastQuality = 92, 75, 55

// Version is an image as sent, or a smaller copy.
type Version struct {
	Picture picture.Picture
	Reduced bool
	Quality int // of the JPEG that it was made into, or 0
}

// Image is a submitted image, and the steps by which it can be made smaller.
type Image struct {
	Original picture.Picture
	Version        // what to draw
	Err      error // why it could not be reduced

	content  []byte
	inches   float64          // its longer side, where it is drawn largest
	reducer  *picture.Reducer // nil unless the Plan has room to keep it
	largest  Version          // the original, or as much of it as the limit on resolution leaves
	maxScale float64          // of any smaller copy
	photo    bool
	steps    []step // from largest, each smaller than the last; nil until they are needed
	chosen   int    // among steps
	made     int    // the step that Picture is
}

type step struct {
	scale   float64
	quality int
	bytes   int // estimated, until the step is made
}

// DrawnAt notes a size, in points, at which the image is drawn.
func (i *Image) DrawnAt(width, height float64) { i.inches = max(i.inches, width/72, height/72) }

// DPI returns the resolution of Picture as drawn.
func (i *Image) DPI() float64 { return side(i.Picture) / i.inches }

func side(p picture.Picture) float64 { return float64(max(p.Width, p.Height)) }

func (i *Image) dpiAt(step int) float64 { return i.steps[step].scale * side(i.Original) / i.inches }

// bytesAt allows for an estimate that was too low: a copy that saves nothing is not used.
func (i *Image) bytesAt(step int) int {
	if step == 0 {
		return i.largest.Picture.Bytes()
	}
	return min(i.steps[step].bytes, i.largest.Picture.Bytes())
}

// sampleAt is bytesAt without interpolation, which errs where a JPEG's own quantizers meet the new ones.
func (i *Image) sampleAt(step int) int {
	if s := &i.steps[step]; step > 0 && i.reducer != nil {
		s.bytes = i.reducer.EstimateJPEG(s.scale, s.quality)
	}
	return i.bytesAt(step)
}

func (i *Image) isJPEG() bool { return i.Original.Filter == "DCTDecode" }

// mayBePhoto spares decoding a screenshot when the photographs can make the room.
func (i *Image) mayBePhoto() bool {
	return i.isJPEG() || 2*i.Original.Bytes() > i.Original.Width*i.Original.Height
}

// listSteps estimates a few sizes from samples, and finds those between them by interpolation.
func (i *Image) listSteps(reducer *picture.Reducer) {
	const knotRatio, between, leastSaving = 2, 12, 0.98
	i.photo = i.mayBePhoto() && !reducer.IsFlat()
	pixels := side(i.Original)
	top, floor := i.maxScale, max(photoDPI*i.inches, longerSide)/pixels
	if !i.photo {
		floor = max(floor, drawingDPI*i.inches/pixels, drawingScale)
	}
	floor = min(floor, top)

	knots := []step{{scale: top, quality: bestQuality}, {scale: top, quality: usualQuality}}
	for count, n := math.Ceil(math.Log(top/floor)/math.Log(knotRatio)), 1.0; n <= count; n++ {
		knots = append(knots, step{scale: top * math.Pow(floor/top, n/count), quality: usualQuality})
	}
	knots = append(knots, step{scale: floor, quality: leastQuality})
	for k := range knots {
		knots[k].bytes = reducer.EstimateJPEG(knots[k].scale, knots[k].quality)
	}

	i.steps = []step{{scale: side(i.largest.Picture) / pixels, bytes: i.largest.Picture.Bytes()}}
	add := func(s step) {
		if float64(s.bytes) < leastSaving*float64(i.steps[len(i.steps)-1].bytes) {
			i.steps = append(i.steps, s)
		}
	}
	for k, to := range knots[1:] {
		from := knots[k]
		for n := range between {
			mix := func(a, b float64) float64 { return a * math.Pow(b/a, float64(n)/between) }
			// A JPEG's quantizers are in proportion to 100 less its quality.
			quality := 100 - int(math.Round(mix(float64(100-from.quality), float64(100-to.quality))))
			add(step{mix(from.scale, to.scale), quality, int(mix(float64(from.bytes), float64(to.bytes)))})
		}
	}
	add(knots[len(knots)-1])
}

// makeChosen encodes the chosen step, and corrects the estimates of all by how it came out.
func (i *Image) makeChosen(reducer *picture.Reducer) {
	if i.made, i.Version = i.chosen, i.largest; i.chosen == 0 {
		return
	}
	chosen := i.steps[i.chosen]
	smaller := reducer.JPEG(chosen.scale, chosen.quality)
	for s := 1; s < len(i.steps); s++ {
		i.steps[s].bytes = i.steps[s].bytes * smaller.Bytes() / chosen.bytes
	}
	if smaller.Bytes() < i.Picture.Bytes() {
		i.Version = Version{Picture: smaller, Reduced: true, Quality: chosen.quality}
	}
}
