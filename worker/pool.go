package worker

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// forgetAfter is how long a lost worker is remembered, so that its return does not count its failures twice.
const forgetAfter = time.Hour

// pool is the workers as one front knows them from their heartbeats.
type pool struct {
	mu      sync.Mutex
	members map[string]*member
	ready   []*member // those that get jobs
	sum     Fleet
	stale   time.Time // when ready and sum must be worked out again
}

type member struct {
	id       string
	enqueued atomic.Uint64 // how many jobs this front has sent it, which numbers them
	arrivals atomic.Uint64 // how many of them it is known to have taken
	latest   atomic.Uint64 // the number of the last of those

	// The pool's lock guards the rest.
	beat        workerHeartbeat
	heard       time.Time
	outstanding time.Duration // the cost of this front's jobs there
}

func (p *pool) update(beat workerHeartbeat) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.members[beat.Worker]
	if m == nil {
		m = &member{id: beat.Worker}
		p.members[m.id] = m
	}
	p.sum.TSAFailures += beat.Fleet.TSAFailures - min(beat.Fleet.TSAFailures, m.beat.Fleet.TSAFailures)
	m.beat, m.heard, p.stale = beat, time.Now(), time.Time{}
}

// disconnect puts every worker out of reach until its next heartbeat.
func (p *pool) disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.members {
		m.beat.Fleet.Capacity, m.beat.Fleet.Seals = 0, nil
	}
	p.stale = time.Time{}
}

func (p *pool) hasTimedOut(m *member) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(m.heard) >= heartbeatTimeout
}

func (p *pool) fleet() Fleet {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refresh()
	return p.sum
}

// assign chooses the worker with the least outstanding cost for its capacity, if there is one.
func (p *pool) assign(cost time.Duration) (chosen *member, secret string, release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refresh(); len(p.ready) == 0 {
		return nil, "", nil
	}
	load := func(m *member) float64 { return float64(m.outstanding) / float64(m.beat.Fleet.Capacity) }
	chosen = slices.MinFunc(p.ready, func(a, b *member) int { return cmp.Compare(load(a), load(b)) })
	// Of equal workers the first is chosen, so each goes to the back in turn.
	p.ready = append(slices.DeleteFunc(p.ready, func(m *member) bool { return m == chosen }), chosen)
	cost = max(cost, 1)
	chosen.outstanding += cost
	return chosen, chosen.beat.Secret, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		chosen.outstanding -= cost
	}
}

func (p *pool) refresh() {
	now := time.Now()
	if now.Before(p.stale) {
		return
	}
	p.ready, p.sum.Capacity, p.sum.Seals, p.stale = nil, 0, nil, now.Add(heartbeatTimeout)
	for _, m := range p.members {
		timeout := m.heard.Add(heartbeatTimeout)
		if !now.Before(timeout) {
			if now.Sub(m.heard) > forgetAfter {
				delete(p.members, m.id)
			}
			continue
		}
		if timeout.Before(p.stale) {
			p.stale = timeout
		}
		p.sum.Seals = append(p.sum.Seals, m.beat.Fleet.Seals...)
		if m.beat.Fleet.Capacity > 0 {
			p.ready, p.sum.Capacity = append(p.ready, m), p.sum.Capacity+m.beat.Fleet.Capacity
		}
	}
	order := func(a, b Seal) int {
		return cmp.Or(strings.Compare(a.Certificate, b.Certificate), strings.Compare(a.Level, b.Level))
	}
	slices.SortFunc(p.sum.Seals, order)
	p.sum.Seals = slices.CompactFunc(p.sum.Seals, func(a, b Seal) bool { return order(a, b) == 0 })
}
