package admission

import (
	"context"
	"time"
)

const (
	// Work takes a slot for each slotCost of its estimated time on a core.
	slotCost = time.Millisecond
	// Work that is estimated to take longer is long.
	maxShortCost = 10 * time.Millisecond
)

// Scheduler gives out slots to clients in turn. One client can fill the capacity, and a few spare slots then let the
// others start at once. Long work has slots of its own, so short work never waits for it. It is safe for concurrent use.
type Scheduler struct {
	short, long *Pool
	maxSlots    int64
}

// NewScheduler returns a scheduler in which no work takes more than maxSlots.
func NewScheduler(capacity, maxSlots int) *Scheduler {
	s := &Scheduler{short: NewPool(Limits{}), long: NewPool(Limits{}), maxSlots: int64(maxSlots)}
	s.SetCapacity(capacity)
	return s
}

// SetCapacity follows a change in the number of slots. However few they are, any work can start when it is alone.
func (s *Scheduler) SetCapacity(capacity int) {
	limit := max(int64(capacity), s.maxSlots)
	limits := Limits{Client: limit, Total: limit + max(limit/4, s.maxSlots)}
	s.short.SetLimits(limits)
	s.long.SetLimits(limits)
}

// Slots is how many slots work of that cost takes.
func (s *Scheduler) Slots(cost time.Duration) int {
	return int(min(max(int64(cost/slotCost), 1), s.maxSlots))
}

// Acquire waits for the client's turn, or until ctx ends.
func (s *Scheduler) Acquire(ctx context.Context, clientID string, cost time.Duration) (*Grant, error) {
	pool := s.short
	if isLong(cost) {
		pool = s.long
	}
	return pool.Acquire(ctx, clientID, int64(s.Slots(cost)))
}

func isLong(cost time.Duration) bool { return cost > maxShortCost }
