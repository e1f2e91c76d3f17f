package issuer

import (
	"context"
	"sync"
)

// turns hands out the workers' capacity one job at a time, to each client with waiting jobs in turn.
// No more jobs leave than the workers can hold, so a newcomer never waits behind another client's backlog.
type turns struct {
	capacity func() int

	mu      sync.Mutex
	running int
	waiting map[string][]chan error // each client's jobs, oldest first
	order   []string                // the clients in waiting; the first is next
}

func newTurns(capacity func() int) *turns {
	return &turns{capacity: capacity, waiting: map[string][]chan error{}}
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
			t.giveBack()
		}
	}
	return ctx.Err()
}

func (t *turns) giveBack() {
	t.mu.Lock()
	t.running--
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
		select {
		case t.next() <- verdict:
			if verdict == nil {
				t.running++
			}
		default:
		}
	}
}

func (t *turns) next() chan error {
	clientID := t.order[0]
	jobs := t.waiting[clientID]
	t.order = t.order[1:]
	if len(jobs) == 1 {
		delete(t.waiting, clientID)
	} else {
		t.waiting[clientID] = jobs[1:]
		t.order = append(t.order, clientID)
	}
	return jobs[0]
}
