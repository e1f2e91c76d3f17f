// Package backoff spaces out the attempts at something that keeps failing.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Policy doubles the delay with each failure, from First up to Max.
type Policy struct{ First, Max time.Duration }

// Delay is the wait after so many failures, counted from 1. It is up to a quarter shorter at random,
// which spreads out those who failed together.
func (p Policy) Delay(failures int) time.Duration {
	delay := p.First
	for ; failures > 1 && delay < p.Max; failures-- {
		delay *= 2
	}
	delay = min(delay, p.Max)
	return delay - rand.N(delay/4)
}

// Sleep returns ctx's error if that ends first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
