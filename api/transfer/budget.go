// Package transfer moves bodies between callers and memory. However many callers come, and however slow they are,
// the memory they hold is bounded and each client gets its turn at it.
package transfer

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"vidimus/internal/share"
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
		small: lane{shares: share.Each{Allowance: 8 * SmallBytes}, pool: semaphore.NewWeighted(32 * SmallBytes)},
		large: lane{shares: share.Each{Allowance: largest}, pool: semaphore.NewWeighted(3 * largest)},

		parsing: semaphore.NewWeighted(largest * 3 / 2),
	}
}

// laneFor returns nil for a body that waits for nothing.
func (b *Budget) laneFor(size int64) *lane {
	switch {
	case size <= freeBytes:
		return nil
	case size <= SmallBytes:
		return &b.small
	default:
		return &b.large
	}
}

// Ahead counts the small bodies that one of that size would have to queue behind, whoever sent it.
func (b *Budget) Ahead(size int64) int {
	if b.laneFor(size) != &b.small {
		return 0
	}
	return int(b.small.waiting.Load())
}

// Reserve waits until the client may hold size bytes.
func (b *Budget) Reserve(ctx context.Context, client string, size int64) (Hold, error) {
	l := b.laneFor(size)
	if l == nil {
		return Hold{}, nil
	}
	return l.reserve(ctx, client, min(size, l.shares.Allowance))
}
