// Package admission decides which calls a front takes on and when each may use what is scarce: memory, cores and
// workers. Every limit holds for each client and for all together, so that no client can take what the others need.
package admission

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"sync"
)

// Limits say how much one client may hold, and how much all clients together.
type Limits struct {
	Client, Total int64
	Guaranteed    int64 // what each client may hold whatever the others do
}

// Pool is a weighted semaphore that is fair to clients. Of those who wait, the client that holds least is served first,
// and equals take turns. It is safe for concurrent use.
type Pool struct {
	mu      sync.Mutex
	limits  Limits
	total   account
	clients map[string]*client
	queue   []*client // those that wait, by how long since each was served
}

// account is what a client holds, or all of them.
type account struct {
	held      int64
	overdrawn *Grant // see Grow
}

type client struct {
	account
	id      string
	waiters []*waiter
}

type waiter struct {
	grant  *Grant
	amount int64
	served chan struct{}
}

// Grant is a part of a Pool. It is for one goroutine at a time.
type Grant struct {
	pool     *Pool
	clientID string
	held     int64
}

// NewPool returns a pool of which nothing is held.
func NewPool(limits Limits) *Pool { return &Pool{limits: limits, clients: map[string]*client{}} }

// SetLimits takes nothing away from those who hold it.
func (p *Pool) SetLimits(limits Limits) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limits = limits
	p.dispatch()
}

// Acquire waits until the client may hold that much more, which must be within the limits.
// If ctx ends first, the error is a refusal that says whose limit was in the way.
func (p *Pool) Acquire(ctx context.Context, clientID string, amount int64) (*Grant, error) {
	grant := &Grant{pool: p, clientID: clientID}
	if err := grant.Grow(ctx, amount); err != nil {
		return nil, err
	}
	return grant, nil
}

// Grow is Acquire for more of the same. Grants that filled the pool between them would wait for each other for ever,
// so one at a time may grow past a limit.
func (g *Grant) Grow(ctx context.Context, amount int64) error {
	p, w := g.pool, &waiter{grant: g, amount: amount, served: make(chan struct{})}
	p.mu.Lock()
	c := p.enqueue(w)
	p.dispatch()
	p.mu.Unlock()

	select {
	case <-w.served:
		return nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	place := slices.Index(c.waiters, w)
	if place < 0 {
		return nil // it was served meanwhile
	}
	refusal := ErrBusy
	if c.held+amount > p.limits.Client {
		refusal = ErrClientBacklog
	}
	p.dequeue(c, place)
	p.dispatch()
	return fmt.Errorf("%w: %w", refusal, ctx.Err())
}

// Release gives everything back. It does nothing to a grant that is nil or released.
func (g *Grant) Release() {
	if g == nil || g.held == 0 {
		return
	}
	p := g.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.clients[g.clientID]
	for _, a := range [...]*account{&c.account, &p.total} {
		if a.held -= g.held; a.overdrawn == g {
			a.overdrawn = nil
		}
	}
	g.held = 0
	p.forgetIfIdle(c)
	p.dispatch()
}

// enqueue puts a grant that has begun ahead of the client's new ones, since only its end makes room for them.
func (p *Pool) enqueue(w *waiter) *client {
	c := p.clients[w.grant.clientID]
	if c == nil {
		c = &client{id: w.grant.clientID}
		p.clients[c.id] = c
	}
	if len(c.waiters) == 0 {
		p.queue = append(p.queue, c)
	}
	place := len(c.waiters)
	if w.grant == c.overdrawn || w.grant == p.total.overdrawn {
		place = 0
	} else if w.grant.held > 0 {
		place = sort.Search(place, func(i int) bool { return c.waiters[i].grant.held == 0 })
	}
	c.waiters = slices.Insert(c.waiters, place, w)
	return c
}

// dequeue removes a waiter, and sends its client to the back.
func (p *Pool) dequeue(c *client, place int) {
	c.waiters = slices.Delete(c.waiters, place, place+1)
	p.queue = slices.DeleteFunc(p.queue, func(other *client) bool { return other == c })
	if len(c.waiters) > 0 {
		p.queue = append(p.queue, c)
	}
	p.forgetIfIdle(c)
}

func (p *Pool) forgetIfIdle(c *client) {
	if c.held == 0 && len(c.waiters) == 0 {
		delete(p.clients, c.id)
	}
}

// dispatch serves waiters for as long as there is room for the one whose turn it is. No new grant overtakes that
// one, so small amounts cannot starve a large one.
func (p *Pool) dispatch() {
	for c := p.next(); c != nil; c = p.next() {
		w := c.waiters[0]
		c.add(w, p.limits.Client)
		p.total.add(w, p.limits.Total)
		w.grant.held += w.amount
		p.dequeue(c, 0)
		close(w.served)
	}
}

// next returns the client to serve now, if there is one.
func (p *Pool) next() *client {
	var least, growing *client
	for _, c := range p.queue {
		w := c.waiters[0]
		if c.held+w.amount <= p.limits.Guaranteed {
			return c
		}
		if w.grant != p.total.overdrawn && !c.allows(w, p.limits.Client) {
			continue
		}
		if least == nil || c.held < least.held {
			least = c
		}
		if growing == nil && w.grant.held > 0 && p.total.allows(w, p.limits.Total) {
			growing = c
		}
	}
	if least != nil && p.total.allows(least.waiters[0], p.limits.Total) {
		return least
	}
	return growing
}

func (a *account) allows(w *waiter, limit int64) bool {
	return a.held+w.amount <= limit || w.grant.held > 0 && (a.overdrawn == nil || a.overdrawn == w.grant)
}

func (a *account) add(w *waiter, limit int64) {
	if a.held += w.amount; a.held > limit && a.overdrawn == nil && w.grant.held > 0 {
		a.overdrawn = w.grant
	}
}
