package issuer

import (
	"context"
	"slices"
	"sync"
)

// turns hands out the workers' capacity one job at a time, to each client with waiting jobs in turn.
// No more jobs leave than the workers can hold, so a newcomer never waits behind another client's backlog.
// A client with fewer jobs under way goes first, or one with long jobs would soon hold all the capacity.
type turns struct {
	capacity func() int

	mu      sync.Mutex
	running int
	holding map[string]int          // each client's part of running
	waiting map[string][]chan error // each client's jobs, oldest first
	order   []string                // the clients in waiting, by how long since their last turn
}

func newTurns(capacity func() int) *turns {
	return &turns{capacity: capacity, holding: map[string]int{}, waiting: map[string][]chan error{}}
}

// take waits for the client's turn, which the caller must then give back. It fails when no worker is left to wait for.
func (t *turns) take(ctx context.Context, clientID string) error {
	turn := make(chan error, 1)
	t.mu.Lock()
	if len(t.waiting[clientID]) == 0 {
		t.order = append(t.order, clientID)
	}
	t.waiting[clientID] = append(t.waiting[clientID], turn)
	t.mu.Unlock()
	t.deal()

	select {
	case err := <-turn:
		return err
	case <-ctx.Done():
	}
	// Filling the channel leaves the queue. If the turn came first, it is passed on.
	select {
	case turn <- ctx.Err():
	default:
		if <-turn == nil {
			t.giveBack(clientID)
		}
	}
	return ctx.Err()
}

func (t *turns) giveBack(clientID string) {
	t.mu.Lock()
	t.running--
	t.holding[clientID]--
	t.mu.Unlock()
	t.deal()
}

// deal starts as many waiting jobs as there is capacity for.
func (t *turns) deal() {
	capacity := t.capacity()
	var verdict error
	if capacity == 0 {
		verdict = ErrNoWorker
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.order) > 0 && (t.running < capacity || capacity == 0) {
		clientID, turn := t.next()
		select {
		case turn <- verdict:
			if verdict == nil {
				t.running++
				t.holding[clientID]++
			}
		default:
		}
	}
}

func (t *turns) next() (clientID string, turn chan error) {
	first := 0
	for n := 1; n < len(t.order) && t.holding[t.order[first]] > 0; n++ {
		if t.holding[t.order[n]] < t.holding[t.order[first]] {
			first = n
		}
	}
	clientID = t.order[first]
	jobs := t.waiting[clientID]
	t.order = slices.Delete(t.order, first, first+1)
	if len(jobs) == 1 {
		delete(t.waiting, clientID)
	} else {
		t.waiting[clientID] = jobs[1:]
		t.order = append(t.order, clientID)
	}
	return clientID, jobs[0]
}
