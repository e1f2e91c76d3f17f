package tsa

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"vidimus/signing/internal/fetch"
)

const (
	firstPause = 200 * time.Millisecond
	lastPause  = 10 * time.Second
	// maxRetryAfter bounds the harm of one absurd header.
	maxRetryAfter = 10 * time.Minute
)

// server is a timestamp server, and how it has fared.
type server struct {
	address, host string

	pause    time.Duration // 0 while it is well
	failedAt time.Time
	restsTo  time.Time
	lastErr  error
}

// failed puts the server to rest, and reports whether this is news: requests that fail together lengthen the pause once.
func (s *server) failed(asked time.Time, err error) bool {
	now := time.Now()
	news := !asked.Before(s.failedAt)
	if news {
		s.pause, s.failedAt = min(max(2*s.pause, firstPause), lastPause), now
		s.restsTo = now.Add(s.pause/2 + rand.N(s.pause/2))
	}
	if status, ok := errors.AsType[*fetch.StatusError](err); ok {
		if until := now.Add(min(status.RetryAfter, maxRetryAfter)); until.After(s.restsTo) {
			s.restsTo = until
		}
	}
	s.lastErr = err
	return news
}

// answered ends the server's rest, unless the request was sent before the failure that began it.
func (s *server) answered(asked time.Time) {
	if asked.After(s.failedAt) {
		s.pause, s.restsTo = 0, time.Time{}
	}
}

// choose returns the server to ask next, and when. It returns nil when the call has used up its tries.
func (c *Client) choose(tries map[*server]int) (next *server, ready time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	for _, s := range c.servers {
		at := s.restsTo
		if at.Before(now) {
			at = now
		}
		if tries[s] < triesPerServer && (next == nil || at.Before(ready) || at.Equal(ready) && tries[s] < tries[next]) {
			next, ready = s, at
		}
	}
	// While another server is well, one call at a time finds out whether a failing one is back.
	if next != nil && next.pause > 0 && ready.Equal(now) && slices.ContainsFunc(c.servers, func(s *server) bool { return s.pause == 0 }) {
		next.restsTo = now.Add(requestTimeout)
	}
	return next, ready
}
