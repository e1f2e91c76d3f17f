package worker

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	heartbeatInterval = 500 * time.Millisecond
	// patience is how long a worker, or a job, may go unheard of before it counts as lost.
	patience = 5 * heartbeatInterval
	// forgetAfter is how long a lost worker is remembered, so that its return does not count its failures twice.
	forgetAfter = time.Hour
)

// heartbeat is what a worker tells the fronts about itself. It is published and never stored, so a wipe loses nothing.
type heartbeat struct {
	Worker  string
	Fleet   Fleet
	Holding []string // attempts
}

// roster adds heartbeats up to a Fleet.
type roster struct {
	mu      sync.Mutex
	members map[string]member
	fleet   Fleet
	stale   time.Time // when fleet must be added up again
}

type member struct {
	fleet Fleet
	heard time.Time
}

func (r *roster) hear(worker string, fleet Fleet) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if before := r.members[worker].fleet.TSAFailures; fleet.TSAFailures > before {
		r.fleet.TSAFailures += fleet.TSAFailures - before
	}
	r.members[worker], r.stale = member{fleet, time.Now()}, time.Time{}
}

// cutOff puts every worker out of reach until its next heartbeat.
func (r *roster) cutOff() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for worker, m := range r.members {
		m.fleet.Capacity, m.fleet.Seals = 0, nil
		r.members[worker] = m
	}
	r.stale = time.Time{}
}

func (r *roster) current() Fleet {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now := time.Now(); !now.Before(r.stale) {
		r.addUp(now)
	}
	return r.fleet
}

func (r *roster) addUp(now time.Time) {
	r.fleet.Capacity, r.fleet.Seals, r.stale = 0, nil, now.Add(patience)
	for worker, m := range r.members {
		lost := m.heard.Add(patience)
		if now.Before(lost) {
			r.fleet.Capacity += m.fleet.Capacity
			r.fleet.Seals = append(r.fleet.Seals, m.fleet.Seals...)
			if lost.Before(r.stale) {
				r.stale = lost
			}
		} else if now.Sub(m.heard) > forgetAfter {
			delete(r.members, worker)
		}
	}
	order := func(a, b Seal) int {
		return cmp.Or(strings.Compare(a.Certificate, b.Certificate), strings.Compare(a.Level, b.Level))
	}
	slices.SortFunc(r.fleet.Seals, order)
	r.fleet.Seals = slices.CompactFunc(r.fleet.Seals, func(a, b Seal) bool { return order(a, b) == 0 })
}
