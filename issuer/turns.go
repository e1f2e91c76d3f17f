package issuer

import (
	"context"
	"slices"
	"sync"
)

// maxStoring keeps the record busy, and no more PDFs in memory than that takes.
const maxStoring = 8 << 20

// turns hands out the workers' capacity one job at a time, to each client with waiting jobs in turn.
// No more jobs leave than the workers can hold, so a newcomer never waits behind another client's backlog.
// A client with fewer jobs under way goes first, or one with long jobs would soon hold all the capacity.
// While PDFs are made faster than they are stored, the clients that they belong to sit out.
type turns struct {
	capacity func() int

	mu         sync.Mutex
	running    int
	holding    map[string]int          // each client's part of running
	waiting    map[string][]chan error // each client's jobs, oldest first
	storing    map[string]int64        // each client's bytes of PDF that wait for their commit
	allStoring int64
	order      []string // the clients in waiting, by how long since their last turn
}

func newTurns(capacity func() int) *turns {
	return &turns{capacity: capacity, holding: map[string]int{}, waiting: map[string][]chan error{}, storing: map[string]int64{}}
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

// store notes PDFs that wait for their commit, until stored is called.
func (t *turns) store(clientID string, bytes int64) (stored func()) {
	note := func(change int64) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.storing[clientID] += change
		t.allStoring += change
	}
	note(bytes)
	return func() {
		note(-bytes)
		t.deal()
	}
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
	for t.running < capacity || capacity == 0 {
		place, found := t.next()
		if !found {
			return
		}
		clientID := t.order[place]
		select {
		case t.pop(place) <- verdict:
			if verdict == nil {
				t.running++
				t.holding[clientID]++
			}
		default:
		}
	}
}

// next returns the place in order of the client whose turn it is.
func (t *turns) next() (place int, found bool) {
	for n, clientID := range t.order {
		switch {
		case t.allStoring >= maxStoring && t.storing[clientID] > 0:
		case t.holding[clientID] == 0:
			return n, true
		case !found || t.holding[clientID] < t.holding[t.order[place]]:
			place, found = n, true
		}
	}
	return place, found
}

// pop takes a client's oldest job, and sends the client to the back.
func (t *turns) pop(place int) chan error {
	clientID := t.order[place]
	jobs := t.waiting[clientID]
	t.order = slices.Delete(t.order, place, place+1)
	if len(jobs) == 1 {
		delete(t.waiting, clientID)
	} else {
		t.waiting[clientID] = jobs[1:]
		t.order = append(t.order, clientID)
	}
	return jobs[0]
}
