package revocation

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	maxCached = 256
	// failureTTL spares a failing authority one request for every document.
	failureTTL = 2 * time.Second
)

// cache keeps values until they expire, and has concurrent callers share one fetch.
type cache[T any] struct {
	flights singleflight.Group
	mu      sync.Mutex
	entries map[string]cached[T]
}

type cached[T any] struct {
	value   T
	err     error
	expires time.Time
}

// mode says when get fetches, and whether it waits for that.
type mode int

const (
	whenExpired mode = iota
	always           // a value that has not expired is kept if the fetch fails
	// retryInBackground is whenExpired, but after a failure it returns that failure, and leaves the fetch running.
	retryInBackground
)

// get returns the value under key.
func (c *cache[T]) get(ctx context.Context, key string, mode mode, load func(context.Context) (T, time.Time, error)) (T, error) {
	refresh := mode == always
	entry, fresh := c.lookUp(key)
	if fresh && !refresh {
		return entry.value, entry.err
	}
	flight := c.flights.DoChan(key, func() (any, error) {
		old, fresh := c.lookUp(key)
		if fresh && !refresh {
			return old.value, old.err
		}
		// The fetch is shared, so it outlives the caller that began it. The HTTP client bounds it.
		value, expires, err := load(context.WithoutCancel(ctx))
		if err == nil {
			c.store(key, cached[T]{value: value, expires: expires})
		} else if !fresh {
			c.store(key, cached[T]{err: err, expires: time.Now().Add(failureTTL)})
		}
		return value, err
	})
	if mode == retryInBackground && entry.err != nil {
		return entry.value, entry.err
	}
	select {
	case result := <-flight:
		return result.Val.(T), result.Err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// holds reports whether there is a value under key that has not expired.
func (c *cache[T]) holds(key string) bool {
	entry, fresh := c.lookUp(key)
	return fresh && entry.err == nil
}

func (c *cache[T]) lookUp(key string) (entry cached[T], fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry = c.entries[key]
	return entry, time.Now().Before(entry.expires)
}

func (c *cache[T]) store(key string, entry cached[T]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) >= maxCached {
		c.entries = map[string]cached[T]{}
	}
	c.entries[key] = entry
}
