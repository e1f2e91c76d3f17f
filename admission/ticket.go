package admission

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"time"
)

const (
	maxClientCalls = 400
	// With so many calls under way, a front takes only those of clients that have fewer than minClientCalls.
	maxCalls       = 1000
	minClientCalls = 16

	maxClientBytes = 48 << 20
	maxBytes       = 128 << 20
	// A body this small takes no more memory than its connection does, and is not counted.
	freeBytes = 32 << 10
	// A body that says it is longer gets no more than this before any of it has arrived. Every client can
	// have so much, even while others' slow uploads hold all the rest.
	firstBytes = 1 << 20

	// maxWait is how long a call waits for memory and cores, in all, before it is refused.
	maxWait = 20 * time.Second
)

// ErrTooLarge means that a body is longer than its limit.
var ErrTooLarge = errors.New("the body is too large")

// Tickets is what a front has for the calls that are not yet accepted. It is safe for concurrent use.
type Tickets struct {
	memory *Pool
	cores  *Scheduler

	mu    sync.Mutex
	calls map[string]int // by client, and by token
	total int
}

// NewTickets lets one client parse on half of the cores.
func NewTickets() *Tickets {
	return &Tickets{
		memory: NewPool(Limits{Client: maxClientBytes, Total: maxBytes, Guaranteed: firstBytes}),
		cores:  NewScheduler(runtime.GOMAXPROCS(0)/2, 1),
		calls:  map[string]int{},
	}
}

// Overloaded reports that a call with this token would be refused. Asking the database whose token it is would
// double the cost of a refusal, just when the front has nothing to spare.
func (t *Tickets) Overloaded(token string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.overloadedFor(token)
}

func (t *Tickets) overloadedFor(caller string) bool {
	return t.total >= maxCalls && t.calls[caller] >= minClientCalls
}

// Take refuses at once, or returns a ticket that the caller must Close.
func (t *Tickets) Take(clientID, token string) (*Ticket, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.calls[clientID] >= maxClientCalls:
		return nil, ErrClientBacklog
	case t.overloadedFor(clientID):
		return nil, ErrOverloaded
	}
	ticket := &Ticket{tickets: t, clientID: clientID, token: token, memory: Grant{pool: t.memory, clientID: clientID}}
	t.count(ticket, +1)
	return ticket, nil
}

func (t *Tickets) count(ticket *Ticket, change int) {
	t.total += change
	for _, caller := range [...]string{ticket.clientID, ticket.token} {
		if t.calls[caller] += change; t.calls[caller] == 0 {
			delete(t.calls, caller)
		}
	}
}

// Ticket stands for one call from its headers to its answer, and holds the memory and the core that its body takes.
// Its waits end with the request.
type Ticket struct {
	tickets         *Tickets
	clientID, token string
	memory          Grant
	core            *Grant
	waited          time.Duration
}

// ReadBody takes memory as the body arrives, so a slow upload holds little. The length is -1 if it is not known.
func (t *Ticket) ReadBody(ctx context.Context, r io.Reader, length, limit int64) ([]byte, error) {
	room := int64(freeBytes)
	switch {
	case length > limit:
		return nil, ErrTooLarge
	case length >= 0:
		room, limit = min(length, firstBytes), length
	}
	for body := []byte{}; ; room = min(4*room, limit) {
		if err := t.reserve(ctx, room); err != nil {
			return nil, err
		}
		body = append(make([]byte, 0, room+1), body...) // the byte beyond shows whether there is more
		for len(body) < cap(body) {
			n, err := r.Read(body[len(body):cap(body)])
			switch body = body[:len(body)+n]; {
			case int64(len(body)) > limit:
				return nil, ErrTooLarge
			case errors.Is(err, io.EOF):
				return body, nil
			case err != nil:
				return nil, err
			}
		}
	}
}

func (t *Ticket) reserve(ctx context.Context, bytes int64) error {
	if bytes <= freeBytes {
		return nil
	}
	return t.wait(ctx, func(ctx context.Context) error { return t.memory.Grow(ctx, bytes-t.memory.held) })
}

func (t *Ticket) wait(ctx context.Context, acquire func(context.Context) error) error {
	start := time.Now()
	ctx, cancel := context.WithDeadline(ctx, start.Add(maxWait-t.waited))
	defer cancel()
	err := acquire(ctx)
	t.waited += time.Since(start)
	return err
}

// Compute runs work in the client's turn at the cores. Long work keeps its core until ReleaseBody,
// because what it has made of the body fills the memory until then.
func (t *Ticket) Compute(ctx context.Context, cost time.Duration, work func() error) error {
	if t.core == nil {
		var core *Grant
		err := t.wait(ctx, func(ctx context.Context) (err error) {
			core, err = t.tickets.cores.Acquire(ctx, t.clientID, cost)
			return err
		})
		if err != nil {
			return err
		}
		if isLong(cost) {
			t.core = core
		} else {
			defer core.Release()
		}
	}
	defer AddThreadIfLong(cost)()
	return work()
}

// ReleaseBody gives back the memory and the core, once the body is stored or refused.
func (t *Ticket) ReleaseBody() {
	t.memory.Release()
	t.core.Release()
}

// ReleaseCore gives back the core alone, for a call that keeps its body but nothing that it made of it.
func (t *Ticket) ReleaseCore() { t.core.Release() }

// HoldAnswer trades the body's memory for that of an answer which is not streamed. A very large one takes all that
// its client may have.
func (t *Ticket) HoldAnswer(ctx context.Context, bytes int64) error {
	t.ReleaseBody()
	return t.reserve(ctx, min(bytes, maxClientBytes))
}

// Close ends the call.
func (t *Ticket) Close() {
	t.ReleaseBody()
	t.tickets.mu.Lock()
	defer t.tickets.mu.Unlock()
	t.tickets.count(t, -1)
}
