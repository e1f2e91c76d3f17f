package quota

import (
	"context"
	"hash/maphash"
	"sync"
	"time"
)

// Callers can make up addresses without end, so only this many are counted one by one in a window.
// The rest share as many slots: an address may then be refused early, but never gets more than its limit.
const maxAddresses = 1 << 16

// Memory keeps counts in this process.
type Memory struct {
	now  func() time.Time
	seed maphash.Seed

	mu        sync.Mutex
	window    int64
	clients   map[tally]int
	addresses map[tally]int
}

// tally identifies one count: a subject's own, or that of a slot which addresses share.
type tally struct {
	counter Counter
	subject string
	slot    uint64
}

// NewMemory returns counters whose windows follow the given clock.
func NewMemory(now func() time.Time) *Memory {
	return &Memory{now: now, seed: maphash.MakeSeed(), clients: map[tally]int{}, addresses: map[tally]int{}}
}

// Spend implements [Counters]. It never fails.
func (m *Memory) Spend(_ context.Context, subject string, demands ...Demand) (Decision, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	decision := m.decide(subject, demands, true)
	if decision.Refused == "" {
		m.add(subject, demands, +1)
	}
	return decision, nil
}

// Peek implements [Counters]. It never fails.
func (m *Memory) Peek(_ context.Context, subject string, demands ...Demand) (Decision, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.decide(subject, demands, false), nil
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

func (m *Memory) decide(subject string, demands []Demand, spend bool) Decision {
	now := m.now()
	if window := windowAt(now); window != m.window {
		m.window, m.clients, m.addresses = window, map[tally]int{}, map[tally]int{}
	}
	used := make([]int, 0, 2)
	for _, demand := range demands {
		counts, key := m.locate(subject, demand.Counter)
		used = append(used, counts[key])
	}
	return decide(now, demands, used, spend)
}

func (m *Memory) add(subject string, demands []Demand, sign int) {
	for _, demand := range demands {
		if demand.Cost > 0 {
			counts, key := m.locate(subject, demand.Counter)
			counts[key] = max(0, counts[key]+sign*demand.Cost)
		}
	}
}

func (m *Memory) locate(subject string, counter Counter) (map[tally]int, tally) {
	own := tally{counter: counter, subject: subject}
	if counter == Standard || counter == Evidence {
		return m.clients, own
	}
	if _, known := m.addresses[own]; known || len(m.addresses) < maxAddresses {
		return m.addresses, own
	}
	return m.addresses, tally{counter: counter, slot: maphash.String(m.seed, subject) % maxAddresses}
}
