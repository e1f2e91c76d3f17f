package quota

import (
	"context"
	"hash/maphash"
	"sync"
	"time"
)

// Callers can make up addresses without end, so only this many are counted one by one in a window.
// The rest share as many buckets: an address may then be refused early, but never gets more than its limit.
const maxAddresses = 1 << 16

// Memory keeps counts in this process.
type Memory struct {
	now  func() time.Time
	seed maphash.Seed

	mu        sync.Mutex
	window    int64
	clients   map[countKey]int
	addresses map[countKey]int
}

// countKey identifies one count: a subject's own, or that of a bucket which addresses share.
type countKey struct {
	counter Counter
	subject string
	bucket  uint64
}

// NewMemory returns counters whose windows follow the given clock.
func NewMemory(now func() time.Time) *Memory {
	return &Memory{now: now, seed: maphash.MakeSeed(), clients: map[countKey]int{}, addresses: map[countKey]int{}}
}

// Spend implements [Counters]. It never fails.
func (m *Memory) Spend(_ context.Context, subject string, demands ...Demand) (Decision, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.decide(m.now(), subject, demands, make([]int, len(demands)), true), nil
}

// Peek implements [Counters]. It never fails.
func (m *Memory) Peek(_ context.Context, subject string, demands ...Demand) (Decision, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.decide(m.now(), subject, demands, make([]int, len(demands)), false), nil
}

// Refund implements [Counters]. It never fails.
func (m *Memory) Refund(_ context.Context, subject string, window int64, demands ...Demand) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if window == m.window {
		m.add(subject, demands, -1)
	}
	return nil
}

// decide raises each of used to the count that is kept here, and judges the demands by that. The caller holds mu.
func (m *Memory) decide(now time.Time, subject string, demands []Demand, used []int, spend bool) Decision {
	if window := windowAt(now); window != m.window {
		m.window, m.clients, m.addresses = window, map[countKey]int{}, map[countKey]int{}
	}
	for i, demand := range demands {
		counts, key := m.locate(subject, demand.Counter)
		used[i] = max(used[i], counts[key])
	}
	decision := decide(now, demands, used, spend)
	if spend && decision.Refused == "" {
		m.add(subject, demands, +1)
	}
	return decision
}

func (m *Memory) add(subject string, demands []Demand, sign int) {
	for _, demand := range demands {
		if demand.Cost > 0 {
			counts, key := m.locate(subject, demand.Counter)
			counts[key] = max(0, counts[key]+sign*demand.Cost)
		}
	}
}

func (m *Memory) locate(subject string, counter Counter) (map[countKey]int, countKey) {
	own := countKey{counter: counter, subject: subject}
	if counter == Standard || counter == Evidence {
		return m.clients, own
	}
	if _, known := m.addresses[own]; known || len(m.addresses) < maxAddresses {
		return m.addresses, own
	}
	return m.addresses, countKey{counter: counter, bucket: maphash.String(m.seed, subject) % maxAddresses}
}
