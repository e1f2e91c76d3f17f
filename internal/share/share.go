// Package share gives each client an equal allowance of something that all of them use. A client that wants more
// queues behind itself, and so never has more than its allowance in front of another.
package share

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Each is the allowance of each client. It is safe for concurrent use.
type Each struct {
	Allowance int64
	clients   sync.Map // client id → *semaphore.Weighted
}

// Of returns the client's allowance.
func (e *Each) Of(clientID string) *semaphore.Weighted {
	own, ok := e.clients.Load(clientID)
	if !ok {
		own, _ = e.clients.LoadOrStore(clientID, semaphore.NewWeighted(e.Allowance))
	}
	return own.(*semaphore.Weighted)
}

// Take waits until the client has one unit to spare.
func (e *Each) Take(ctx context.Context, clientID string) (giveBack func(), err error) {
	own := e.Of(clientID)
	if err := own.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { own.Release(1) }, nil
}
