package client

import (
	"crypto/sha256"
	"slices"
	"sync"
	"time"
)

// The service's cache takes the same document within an hour for the same evidence, and so does unsettledCalls.
const (
	unsettledLife = time.Hour
	maxUnsettled  = 10_000
)

// unsettledCalls remembers the random keys of calls that may have been accepted. A program that simply calls again
// after an error then repeats the key, and is not charged twice.
type unsettledCalls struct {
	mu    sync.Mutex
	calls []unsettledCall // oldest first
}

type unsettledCall struct {
	key  string
	body [sha256.Size]byte
	at   time.Time
}

func (u *unsettledCalls) add(key string, body []byte) {
	call := unsettledCall{key, sha256.Sum256(body), time.Now()}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.calls = append(u.calls[max(0, len(u.calls)+1-maxUnsettled):], call)
}

// take removes and returns the key of a call with that body. If key is not empty, only that one will do.
func (u *unsettledCalls) take(key string, body []byte) (string, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for len(u.calls) > 0 && time.Since(u.calls[0].at) > unsettledLife {
		u.calls = u.calls[1:]
	}
	if len(u.calls) == 0 {
		return "", false
	}
	digest := sha256.Sum256(body)
	i := slices.IndexFunc(u.calls, func(call unsettledCall) bool { return call.body == digest && (key == "" || key == call.key) })
	if i < 0 {
		return "", false
	}
	key = u.calls[i].key
	u.calls = slices.Delete(u.calls, i, i+1)
	return key, true
}
