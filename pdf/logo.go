package pdf

import (
	"bytes"
	"fmt"
	"sync"

	"vidimus/evidence/picture"
)

// logoCache keeps logos ready to embed, since a client sends the same one with every document.
type logoCache struct {
	mu       sync.RWMutex
	prepared map[string]*picture.Picture // by the whole of the logo's file
	size     int
}

const maxLogoCacheSize = 16 << 20

// prepare returns nil for no logo.
func (l *logoCache) prepare(logo []byte) (*picture.Picture, error) {
	if len(logo) == 0 {
		return nil, nil
	}
	l.mu.RLock()
	cached := l.prepared[string(logo)]
	l.mu.RUnlock()
	if cached != nil {
		return cached, nil
	}

	prepared, err := prepareLogo(logo)
	if err != nil {
		return nil, err
	}
	size := len(logo) + len(prepared.Data)
	if prepared.Mask != nil {
		size += len(prepared.Mask.Data)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size += size; l.prepared == nil || l.size > maxLogoCacheSize {
		l.prepared, l.size = map[string]*picture.Picture{}, size
	}
	l.prepared[string(logo)] = &prepared
	return &prepared, nil
}

func prepareLogo(logo []byte) (picture.Picture, error) {
	if err := picture.Check(logo); err != nil {
		return picture.Picture{}, fmt.Errorf("the logo %w", err)
	}
	return picture.Prepare(bytes.Clone(logo)) // the result may point into it, and outlives the call
}
