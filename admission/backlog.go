package admission

import "sync"

// Load is an amount of accepted work that is not finished.
type Load struct {
	Documents int
	Bytes     int64
}

// Plus returns both loads together.
func (l Load) Plus(other Load) Load {
	return Load{l.Documents + other.Documents, l.Bytes + other.Bytes}
}

func (l Load) reaches(limit Load) bool {
	return l.Documents >= limit.Documents || l.Bytes >= limit.Bytes
}

// Caps bound the backlog. A call is admitted while they are not reached, whatever its own size,
// so no refusal needs the body, and small calls cannot keep a large one out.
type Caps struct{ Client, Total Load }

// DefaultCaps give each client room for several calls of the largest size, and never half of the whole.
func DefaultCaps() Caps {
	return Caps{Client: Load{Documents: 1_000, Bytes: 128 << 20}, Total: Load{Documents: 10_000, Bytes: 1 << 30}}
}

// Loads are a front's unfinished work. The zero value is none.
type Loads struct {
	byClient map[string]Load
	total    Load
}

// Add counts more of a client's work.
func (l *Loads) Add(clientID string, load Load) {
	if l.byClient == nil {
		l.byClient = map[string]Load{}
	}
	l.total, l.byClient[clientID] = l.total.Plus(load), l.byClient[clientID].Plus(load)
}

// Backlog counts this front's unfinished calls exactly, and those of other fronts as they were last seen.
// It is safe for concurrent use.
type Backlog struct {
	caps Caps

	mu          sync.Mutex
	calls       map[string]func() // by lease: takes the call out of own
	own, others Loads
	drained     chan struct{} // made when draining starts, closed when no call is left
}

// NewBacklog returns an empty backlog.
func NewBacklog(caps Caps) *Backlog { return &Backlog{caps: caps, calls: map[string]func(){}} }

// Check says why no call of the client's could be admitted, if that is so.
func (b *Backlog) Check(clientID string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.check(clientID)
}

func (b *Backlog) check(clientID string) error {
	switch {
	case b.own.byClient[clientID].Plus(b.others.byClient[clientID]).reaches(b.caps.Client):
		return ErrClientBacklog
	case b.own.total.Plus(b.others.total).reaches(b.caps.Total):
		return ErrBacklogFull
	}
	return nil
}

// Admit takes room for a new call, within the caps.
func (b *Backlog) Admit(lease, clientID string, load Load) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.check(clientID); err != nil {
		return err
	}
	return b.add(lease, clientID, load)
}

// Adopt takes room for a call that was accepted before, whatever the caps.
func (b *Backlog) Adopt(lease, clientID string, load Load) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.add(lease, clientID, load)
}

func (b *Backlog) add(lease, clientID string, load Load) error {
	if b.drained != nil {
		return ErrStopping
	}
	b.own.Add(clientID, load)
	b.calls[lease] = func() { b.own.Add(clientID, Load{-load.Documents, -load.Bytes}) }
	return nil
}

// Remove gives back the room of a call that was admitted or adopted.
func (b *Backlog) Remove(lease string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls[lease]()
	if delete(b.calls, lease); b.drained != nil && len(b.calls) == 0 {
		close(b.drained)
	}
}

// Holds reports whether this front is working on the call with that lease.
func (b *Backlog) Holds(lease string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.calls[lease] != nil
}

// SetOthers replaces what is known of the other fronts' work.
func (b *Backlog) SetOthers(others Loads) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.others = others
}

// Load returns this front's unfinished work, and that of the others.
func (b *Backlog) Load() (own, others Load) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.own.total, b.others.total
}

// Drain refuses further calls. The channel is closed once the last is removed.
func (b *Backlog) Drain() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drained == nil {
		b.drained = make(chan struct{})
		if len(b.calls) == 0 {
			close(b.drained)
		}
	}
	return b.drained
}
