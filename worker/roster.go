package worker

import (
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"vidimus/pdf/typeset/fonts"
	"vidimus/signing"
)

// roster is the living workers, as one front knows them from their heartbeats.
type roster struct {
	log *slog.Logger

	mu          sync.Mutex
	roots       Roots
	members     []*member         // in the order of joining
	tsaFailures map[string]uint64 // of lost workers too, so that one's return does not count them twice

	// See refresh.
	ready    []*member         // those that get jobs
	excluded map[string]string // why the others that can seal get none
	sum      Fleet
}

type member struct {
	id       string
	enqueued atomic.Uint64 // how many jobs this front has sent it, which numbers them
	latest   atomic.Uint64 // the number of the last that it is known to have taken

	// The roster's lock guards the rest.
	beat        workerHeartbeat
	timeout     *time.Timer
	rootErr     error
	outstanding time.Duration // the cost of this front's jobs there
}

func newRoster(log *slog.Logger) *roster { return &roster{log: log, tsaFailures: map[string]uint64{}} }

func (r *roster) find(id string) *member {
	if i := slices.IndexFunc(r.members, func(m *member) bool { return m.id == id }); i >= 0 {
		return r.members[i]
	}
	return nil
}

func (r *roster) update(beat workerHeartbeat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.find(beat.Worker)
	if m == nil {
		m = &member{id: beat.Worker}
		m.timeout = time.AfterFunc(heartbeatTimeout, func() { r.remove(m) })
		r.members = append(r.members, m)
	}
	m.timeout.Reset(heartbeatTimeout)
	if counted := r.tsaFailures[m.id]; beat.Fleet.TSAFailures > counted {
		r.sum.TSAFailures += beat.Fleet.TSAFailures - counted
		r.tsaFailures[m.id] = beat.Fleet.TSAFailures
	}
	m.beat, m.rootErr = beat, r.roots.CheckFleet(beat.Fleet)
	r.refresh()
}

func (r *roster) remove(lost *member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.members = slices.DeleteFunc(r.members, func(m *member) bool { return m == lost })
	r.refresh()
}

// disconnect puts every worker out of reach until its next heartbeat.
func (r *roster) disconnect() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.members {
		m.beat.Fleet = Fleet{}
	}
	r.refresh()
}

func (r *roster) setRoots(roots Roots) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.roots = roots
	for _, m := range r.members {
		m.rootErr = roots.CheckFleet(m.beat.Fleet)
	}
	r.refresh()
}

// refresh decides which workers get jobs, and logs each new reason why one does not.
func (r *roster) refresh() {
	// Any worker may get any document, so those that would make it differently cannot all have jobs.
	var best settings
	for _, m := range r.members {
		if m.beat.Fleet.Capacity > 0 && m.rootErr == nil && m.settings().compare(best) >= 0 {
			best = m.settings()
		}
	}
	logged := r.excluded
	r.ready, r.excluded, r.sum.Capacity, r.sum.Seals = nil, map[string]string{}, 0, nil
	for _, m := range r.members {
		switch fleet := m.beat.Fleet; {
		case r.roots.Empty(): // the first root is about to be taken
		case m.rootErr != nil:
			r.excluded[m.id] = m.rootErr.Error()
		case fleet.Capacity == 0: // the metrics still show a certificate that has expired
			r.sum.Seals = append(r.sum.Seals, fleet.Seals...)
		case m.settings() != best:
			r.excluded[m.id] = fmt.Sprintf("it has %s, and other workers have %s: give every worker the same --tsa, --level and --font-dir",
				m.settings(), best)
		default:
			r.ready = append(r.ready, m)
			r.sum.Capacity += fleet.Capacity
			r.sum.Seals = append(r.sum.Seals, fleet.Seals...)
		}
		if reason := r.excluded[m.id]; reason != "" && reason != logged[m.id] {
			r.log.Warn("a worker gets no jobs", "worker", m.id, "reason", reason)
		}
	}
	order := func(a, b Seal) int {
		return cmp.Or(strings.Compare(a.Certificate, b.Certificate), strings.Compare(a.Level, b.Level))
	}
	slices.SortFunc(r.sum.Seals, order)
	r.sum.Seals = slices.CompactFunc(r.sum.Seals, func(a, b Seal) bool { return order(a, b) == 0 })
}

// assign chooses a worker with the least outstanding cost for its capacity, if there is one.
func (r *roster) assign(cost time.Duration) (chosen *member, secret string, release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.ready) == 0 {
		return nil, "", nil
	}
	rand.Shuffle(len(r.ready), func(i, j int) { r.ready[i], r.ready[j] = r.ready[j], r.ready[i] }) // of equals, the first is chosen
	load := func(m *member) float64 { return float64(m.outstanding) / float64(m.beat.Fleet.Capacity) }
	chosen = slices.MinFunc(r.ready, func(a, b *member) int { return cmp.Compare(load(a), load(b)) })
	cost = max(cost, 1)
	chosen.outstanding += cost
	return chosen, chosen.beat.Secret, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		chosen.outstanding -= cost
	}
}

func (r *roster) firstRoot() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.members {
		if fleet := m.beat.Fleet; fleet.Capacity > 0 && len(fleet.Seals) > 0 {
			return fleet.Seals[0].Root
		}
	}
	return nil
}

func (r *roster) verdicts() (Roots, map[string]string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.roots, r.excluded
}

func (r *roster) size() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.members)
}

func (r *roster) has(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.find(id) != nil
}

func (r *roster) fleet() Fleet {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sum
}

// settings are those of a worker that show in its PDFs.
type settings struct {
	level signing.Level
	fonts fonts.Summary
}

func (m *member) settings() settings {
	s := settings{fonts: m.beat.Fleet.Fonts}
	for _, seal := range m.beat.Fleet.Seals {
		s.level = signing.Level(seal.Level)
	}
	return s
}

var levels = []signing.Level{signing.LevelB, signing.LevelT, signing.LevelLT, signing.LevelLTA}

// compare prefers the higher level and then more fonts, since the usual slip is a flag left out.
func (s settings) compare(other settings) int {
	return cmp.Or(slices.Index(levels, s.level)-slices.Index(levels, other.level),
		s.fonts.Files-other.fonts.Files, strings.Compare(s.fonts.Digest, other.fonts.Digest))
}

func (s settings) String() string {
	return fmt.Sprintf("%s and %d further fonts (%.8s)", s.level, s.fonts.Files, cmp.Or(s.fonts.Digest, "none"))
}
