// Package transfer moves bodies between callers and memory. However many callers come, and however slow they are,
// the memory they hold is bounded and each client gets its turn at it.
package transfer

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

var (
	// ErrShareFull means that the client's own transfers kept its whole share for as long as a call may wait.
	ErrShareFull = errors.New("the client's share of memory is in use")
	// ErrBudgetFull means that other clients' transfers did.
	ErrBudgetFull = errors.New("the memory for transfers is in use")
)

const (
	// A body this small costs no more than its connection does, so it takes no lock and waits for nothing.
	freeBytes = 32 << 10
	// SmallBytes is the size up to which bodies have a lane of their own, and never queue behind large ones.
	SmallBytes = 1 << 20

	maxWait = 20 * time.Second
)

// Budget is the memory that bodies may take. It is safe for concurrent use.
type Budget struct {
	small, large lane
	// parsing admits large bodies that have arrived. Parsed, each takes several times its size.
	parsing *semaphore.Weighted
}

// NewBudget returns a budget in which three clients at a time can each move a body of the largest size.
func NewBudget(largest int64) *Budget {
	return &Budget{
		small: lane{share: 8 * SmallBytes, pool: semaphore.NewWeighted(32 * SmallBytes), clients: map[string]*account{}},
		large: lane{share: largest, pool: semaphore.NewWeighted(3 * largest), clients: map[string]*account{}},

		parsing: semaphore.NewWeighted(largest * 3 / 2),
	}
}

// Reserve waits until the client may hold size bytes.
func (b *Budget) Reserve(ctx context.Context, client string, size int64) (Hold, error) {
	switch {
	case size <= freeBytes:
		return Hold{}, nil
	case size <= SmallBytes:
		return b.small.reserve(ctx, client, size)
	default:
		return b.large.reserve(ctx, client, min(size, b.large.share))
	}
}

// A lane admits a transfer first to its client's share and then to the pool. Both are first come, first served, so no
// client has more than one share queued in front of another.
type lane struct {
	share   int64
	pool    *semaphore.Weighted
	waiting atomic.Int32 // transfers queued for the pool

	mu      sync.Mutex
	clients map[string]*account
}

type account struct {
	client    string
	share     *semaphore.Weighted
	transfers int // holding or waiting; guarded by lane.mu
}

func (l *lane) reserve(ctx context.Context, client string, size int64) (Hold, error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()

	own := l.open(client)
	if own.share.Acquire(ctx, size) != nil {
		l.close(own)
		return Hold{}, ErrShareFull
	}
	if !l.pool.TryAcquire(size) {
		l.waiting.Add(1)
		defer l.waiting.Add(-1)
		if l.pool.Acquire(ctx, size) != nil {
			own.share.Release(size)
			l.close(own)
			return Hold{}, ErrBudgetFull
		}
	}
	return Hold{lane: l, own: own, size: size}, nil
}

func (l *lane) open(client string) *account {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.clients[client]
	if own == nil {
		own = &account{client: client, share: semaphore.NewWeighted(l.share)}
		l.clients[client] = own
	}
	own.transfers++
	return own
}

func (l *lane) close(own *account) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if own.transfers--; own.transfers == 0 {
		delete(l.clients, own.client)
	}
}

// Hold is reserved memory. The zero Hold holds none.
type Hold struct {
	lane *lane
	own  *account
	size int64

	parsing *semaphore.Weighted // if size is held there too
}

// Release gives the memory back. Releasing again does nothing.
func (h *Hold) Release() {
	if h.parsing != nil {
		h.parsing.Release(h.size)
	}
	if h.lane != nil {
		h.shrink(0)
		h.lane.close(h.own)
		*h = Hold{}
	}
}

func (h *Hold) shrink(size int64) {
	if spare := h.size - size; spare > 0 {
		h.lane.pool.Release(spare)
		h.own.share.Release(spare)
		h.size = size
	}
}

func (h *Hold) othersWait() bool { return h.lane != nil && h.lane.waiting.Load() > 0 }
