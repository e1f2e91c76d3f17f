package transfer

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"vidimus/internal/share"
)

const maxWait = 20 * time.Second

// A lane admits a transfer first to its client's share and then to the pool. Both are first come, first served, so no
// client has more than one share queued in front of another.
type lane struct {
	shares  share.Each
	pool    *semaphore.Weighted
	waiting atomic.Int32 // transfers queued for the pool
}

func (l *lane) reserve(ctx context.Context, client string, size int64) (Hold, error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()

	own := l.shares.Of(client)
	if own.Acquire(ctx, size) != nil {
		return Hold{}, ErrShareFull
	}
	if !l.pool.TryAcquire(size) {
		l.waiting.Add(1)
		defer l.waiting.Add(-1)
		if l.pool.Acquire(ctx, size) != nil {
			own.Release(size)
			return Hold{}, ErrBudgetFull
		}
	}
	return Hold{lane: l, own: own, size: size}, nil
}

// Hold is reserved memory. The zero Hold holds none.
type Hold struct {
	lane *lane
	own  *semaphore.Weighted
	size int64

	parsing *semaphore.Weighted // if size is held there too
}

// Release gives the memory back. Releasing again does nothing.
func (h *Hold) Release() {
	if h.parsing != nil {
		h.parsing.Release(h.size)
	}
	h.shrink(0)
	*h = Hold{}
}

func (h *Hold) shrink(size int64) {
	if spare := h.size - size; spare > 0 {
		h.lane.pool.Release(spare)
		h.own.Release(spare)
		h.size = size
	}
}

func (h *Hold) othersWait() bool { return h.lane != nil && h.lane.waiting.Load() > 0 }
