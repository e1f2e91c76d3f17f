package pdf

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"math"
	"sync"

	"golang.org/x/image/draw"

	"vidimus/evidence/picture"
)

// The box that a logo is fitted into.
const logoWidth, logoHeight = 130, 28

// logoCache keeps logos ready to embed, since a client sends the same ones again and again.
type logoCache struct {
	mu       sync.RWMutex
	prepared map[[sha256.Size]byte]preparedLogo // by the digest of the logo's file
	size     int
}

// preparedLogo has no picture if there is no logo, or one that cannot be drawn.
type preparedLogo struct {
	picture  *picture.Picture
	warnings []string
	size     int
}

// maxLogoCacheSize holds a thousand usual logos.
const maxLogoCacheSize = 32 << 20

// prepare leaves out a logo that was stored but cannot be drawn. It is no part of the evidence, and the caller cannot fix it.
func (l *logoCache) prepare(logo []byte) preparedLogo {
	if len(logo) == 0 {
		return preparedLogo{}
	}
	key := sha256.Sum256(logo)
	l.mu.RLock()
	entry, cached := l.prepared[key]
	l.mu.RUnlock()
	if cached {
		return entry
	}

	prepared, err := prepareLogo(logo)
	if err == nil {
		entry.picture = &prepared
	} else {
		entry.warnings = []string{fmt.Sprintf("The logo is left out until the service's operator replaces it: %v.", err)}
	}
	const overhead = 1 << 10
	entry.size = prepared.Bytes() + overhead
	l.add(key, entry)
	return entry
}

// add makes room by dropping logos at random, which still hits when more brands than fit take turns.
func (l *logoCache) add(key [sha256.Size]byte, entry preparedLogo) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.prepared == nil {
		l.prepared = map[[sha256.Size]byte]preparedLogo{}
	}
	l.size += entry.size - l.prepared[key].size
	l.prepared[key] = entry
	for other, dropped := range l.prepared {
		if l.size <= maxLogoCacheSize {
			break
		}
		l.size -= dropped.size
		delete(l.prepared, other)
	}
}

func prepareLogo(logo []byte) (picture.Picture, error) {
	if err := picture.Check(logo); err != nil {
		return picture.Picture{}, fmt.Errorf("the logo %w", err)
	}
	original, err := picture.Prepare(bytes.Clone(logo)) // the result may point into it, and outlives the call
	if err != nil {
		return picture.Picture{}, fmt.Errorf("the logo %w", err)
	}
	if small, ok := shrinkLogo(logo, original); ok && small.Bytes() < original.Bytes() {
		return small, nil
	}
	return original, nil
}

// shrinkLogo drops the pixels that no printer would show, since every file of the client would carry them.
func shrinkLogo(logo []byte, original picture.Picture) (picture.Picture, bool) {
	const pixelsPerPoint = 400.0 / 72
	width, height := original.Size()
	scale := pixelsPerPoint * min(logoWidth/float64(width), logoHeight/float64(height))
	if scale *= float64(max(width, height)) / float64(max(original.Width, original.Height)); scale >= 1 { // an SVG has more samples than pixels
		return picture.Picture{}, false
	}
	large, err := picture.Decode(logo)
	if err != nil { // a form that only viewers read
		return picture.Picture{}, false
	}
	scaled := func(pixels int) int { return int(math.Ceil(float64(pixels) * scale)) }
	pixels := image.NewRGBA(image.Rect(0, 0, scaled(original.Width), scaled(original.Height)))
	draw.CatmullRom.Scale(pixels, pixels.Rect, large, large.Bounds(), draw.Src, nil)
	var file bytes.Buffer
	if png.Encode(&file, pixels) != nil {
		return picture.Picture{}, false
	}
	small, err := picture.Prepare(file.Bytes())
	small.Orientation, small.Ground = original.Orientation, original.Ground
	return small, err == nil
}
