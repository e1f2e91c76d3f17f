package worker

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"vidimus/pdf/typeset/fonts"
	"vidimus/signing"
)

// forgetAfter is how long a lost worker is remembered, so that its return does not count its failures twice.
const forgetAfter = time.Hour

// pool is the workers as one front knows them from their heartbeats.
type pool struct {
	log *slog.Logger

	mu      sync.Mutex
	roots   Roots
	members map[string]*member
	alive   []*member // those that can seal
	ready   []*member // those of them that get jobs
	sum     Fleet
	stale   time.Time // when these three must be worked out again
}

type member struct {
	id       string
	enqueued atomic.Uint64 // how many jobs this front has sent it, which numbers them
	arrivals atomic.Uint64 // how many of them it is known to have taken
	latest   atomic.Uint64 // the number of the last of those

	// The pool's lock guards the rest.
	beat        workerHeartbeat
	heard       time.Time
	firstHeard  time.Time
	rootErr     error
	refusal     string        // why it gets no jobs
	outstanding time.Duration // the cost of this front's jobs there
}

func (p *pool) update(beat workerHeartbeat) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.members[beat.Worker]
	if m == nil {
		m = &member{id: beat.Worker, firstHeard: time.Now()}
		p.members[m.id] = m
	}
	p.sum.TSAFailures += beat.Fleet.TSAFailures - min(beat.Fleet.TSAFailures, m.beat.Fleet.TSAFailures)
	m.beat, m.heard, m.rootErr, p.stale = beat, time.Now(), p.roots.CheckFleet(beat.Fleet), time.Time{}
}

func (p *pool) setRoots(roots Roots) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.roots, p.stale = roots, time.Time{}
	for _, m := range p.members {
		m.rootErr = roots.CheckFleet(m.beat.Fleet)
	}
}

func (p *pool) firstRoot() (root []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refresh()
	first := time.Now()
	for _, m := range p.alive {
		if len(m.beat.Fleet.Seals) > 0 && m.firstHeard.Before(first) {
			root, first = m.beat.Fleet.Seals[0].Root, m.firstHeard
		}
	}
	return root
}

// verdicts returns the roots, and why each refused worker gets no jobs. It logs each new reason.
func (p *pool) verdicts() (Roots, map[string]string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refresh()
	refusals := map[string]string{}
	for _, m := range p.alive {
		refusal := ""
		switch {
		case p.roots.Empty() || slices.Contains(p.ready, m): // the first root is about to be taken
		case m.rootErr != nil:
			refusal = m.rootErr.Error()
		default:
			refusal = fmt.Sprintf("it has %s, and other workers have %s: give every worker the same --tsa, --level and --font-dir",
				m.settings(), p.ready[0].settings())
		}
		if refusal != "" {
			if refusals[m.id] = refusal; refusal != m.refusal {
				p.log.Warn("a worker gets no jobs", "worker", m.id, "reason", refusal)
			}
		}
		m.refusal = refusal
	}
	return p.roots, refusals
}

func (p *pool) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.members)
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
	maps.DeleteFunc(p.members, func(_ string, m *member) bool { return now.Sub(m.heard) > forgetAfter })
	p.alive, p.sum.Capacity, p.sum.Seals, p.stale = nil, 0, nil, now.Add(heartbeatTimeout)
	for _, m := range p.members {
		if timeout := m.heard.Add(heartbeatTimeout); now.Before(timeout) {
			if timeout.Before(p.stale) {
				p.stale = timeout
			}
			if m.beat.Fleet.Capacity > 0 {
				p.alive = append(p.alive, m)
			} else if m.rootErr == nil { // so that the metrics show a certificate that has expired
				p.sum.Seals = append(p.sum.Seals, m.beat.Fleet.Seals...)
			}
		}
	}
	// Any worker may get any document, so those that would make it differently cannot all have jobs.
	p.ready = slices.DeleteFunc(slices.Clone(p.alive), func(m *member) bool { return m.rootErr != nil })
	if len(p.ready) > 0 {
		best := slices.MaxFunc(p.ready, func(a, b *member) int { return a.settings().compare(b.settings()) }).settings()
		p.ready = slices.DeleteFunc(p.ready, func(m *member) bool { return m.settings() != best })
	}
	for _, m := range p.ready {
		p.sum.Capacity += m.beat.Fleet.Capacity
		p.sum.Seals = append(p.sum.Seals, m.beat.Fleet.Seals...)
	}
	order := func(a, b Seal) int {
		return cmp.Or(strings.Compare(a.Certificate, b.Certificate), strings.Compare(a.Level, b.Level))
	}
	slices.SortFunc(p.sum.Seals, order)
	p.sum.Seals = slices.CompactFunc(p.sum.Seals, func(a, b Seal) bool { return order(a, b) == 0 })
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
