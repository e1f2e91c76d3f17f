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

// Take waits until the client has the amount to spare. An amount beyond the allowance takes all of it.
func (e *Each) Take(ctx context.Context, clientID string, amount int64) (giveBack func(), err error) {
	known, ok := e.clients.Load(clientID)
	if !ok {
		known, _ = e.clients.LoadOrStore(clientID, semaphore.NewWeighted(e.Allowance))
	}
	own, amount := known.(*semaphore.Weighted), min(amount, e.Allowance)
	if err := own.Acquire(ctx, amount); err != nil {
		return nil, err
	}
	return func() { own.Release(amount) }, nil
}
