package tsa

import (
	"errors"
	"slices"
	"time"

	"vidimus/internal/backoff"
	"vidimus/signing/internal/fetch"
)

var retryPolicy = backoff.Policy{First: 200 * time.Millisecond, Max: 10 * time.Second}

// maxRetryAfter bounds the harm of one absurd header.
const maxRetryAfter = 10 * time.Minute

// server is a timestamp server, and its back-off.
type server struct {
	address, host string

	failures int // in a row
	failedAt time.Time
	retryAt  time.Time
	lastErr  error
}

func (s *server) healthy() bool { return s.failures == 0 }

// failed backs off, and reports whether the failure is a new one: requests that fail together count once.
func (s *server) failed(asked time.Time, err error) bool {
	now := time.Now()
	isNew := !asked.Before(s.failedAt)
	if isNew {
		s.failures++
		s.failedAt, s.retryAt = now, now.Add(retryPolicy.Delay(s.failures))
	}
	if status, ok := errors.AsType[*fetch.StatusError](err); ok {
		if until := now.Add(min(status.RetryAfter, maxRetryAfter)); until.After(s.retryAt) {
			s.retryAt = until
		}
	}
	s.lastErr = err
	return isNew
}

// answered ends the back-off, unless the request was sent before the failure that began it.
func (s *server) answered(asked time.Time) {
	if asked.After(s.failedAt) {
		s.failures, s.retryAt = 0, time.Time{}
	}
}

// choose returns the server to ask next, and when. It returns nil when the call has used up its tries.
func (c *Client) choose(tries map[*server]int) (next *server, ready time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	for _, s := range c.servers {
		at := s.retryAt
		if at.Before(now) {
			at = now
		}
		if tries[s] < triesPerServer && (next == nil || at.Before(ready) || at.Equal(ready) && tries[s] < tries[next]) {
			next, ready = s, at
		}
	}
	// While another server is healthy, one call at a time finds out whether a failing one is back.
	if next != nil && !next.healthy() && ready.Equal(now) && slices.ContainsFunc(c.servers, (*server).healthy) {
		next.retryAt = now.Add(requestTimeout)
	}
	return next, ready
}
