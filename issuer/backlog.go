package issuer

import (
	"sync"

	"vidimus/store"
)

// Caps bound unfinished work. A call is admitted while they are not reached, whatever its own size,
// so no refusal needs the body, and small calls cannot keep a large one out.
type Caps struct{ Client, Overall store.Load }

// DefaultCaps give each client room for several calls of the largest size, and never half of the whole.
func DefaultCaps() Caps {
	return Caps{
		Client:  store.Load{Documents: 1_000, Bytes: 128 << 20},
		Overall: store.Load{Documents: 10_000, Bytes: 1 << 30},
	}
}

// While this front's backlog is smaller, a call's documents stay in memory, parsed. Beyond it they wait in the record alone.
const keepParsedBelow = 12 << 20

// backlog accounts for unfinished work: this front's exactly, and the others' as of the last look at the record.
type backlog struct {
	caps Caps

	mu           sync.Mutex
	leases       map[string]bool
	stalled      map[*work]bool // sealed, with no room on the disk
	own, foreign loads
	drained      chan struct{} // made when draining starts, closed when no work is left
}

type loads struct {
	byClient map[string]store.Load
	total    store.Load
}

func (l *loads) add(clientID string, load store.Load, sign int) {
	change := store.Load{Documents: sign * load.Documents, Bytes: int64(sign) * load.Bytes}
	if l.byClient == nil {
		l.byClient = map[string]store.Load{}
	}
	l.total, l.byClient[clientID] = sum(l.total, change), sum(l.byClient[clientID], change)
}

func sum(a, b store.Load) store.Load {
	return store.Load{Documents: a.Documents + b.Documents, Bytes: a.Bytes + b.Bytes}
}

func newBacklog(caps Caps) *backlog {
	return &backlog{caps: caps, leases: map[string]bool{}, stalled: map[*work]bool{}}
}

// Backlog is the unfinished work of all fronts.
func (i *Issuer) Backlog() store.Load {
	i.backlog.mu.Lock()
	defer i.backlog.mu.Unlock()
	return sum(i.backlog.own.total, i.backlog.foreign.total)
}

// room says why no call of the client's could be admitted, if that is so.
func (b *backlog) room(clientID string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.check(clientID)
}

func (b *backlog) check(clientID string) error {
	reaches := func(held, limit store.Load) bool {
		return held.Documents >= limit.Documents || held.Bytes >= limit.Bytes
	}
	switch {
	case reaches(sum(b.own.byClient[clientID], b.foreign.byClient[clientID]), b.caps.Client):
		return ErrClientBacklog
	case reaches(sum(b.own.total, b.foreign.total), b.caps.Overall):
		return ErrBacklogFull
	}
	return nil
}

// admit takes room for a new call, within the caps.
func (b *backlog) admit(w *work) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.check(w.call.Key.ClientID); err != nil {
		return err
	}
	if b.own.total.Bytes > keepParsedBelow {
		w.parsed = nil
	}
	return b.hold(w)
}

// adopt takes room for a call that was accepted before, whatever the caps.
func (b *backlog) adopt(w *work) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.hold(w)
}

func (b *backlog) hold(w *work) error {
	if b.drained != nil {
		return ErrStopping
	}
	b.leases[w.call.Lease] = true
	b.own.add(w.call.Key.ClientID, w.call.Load, 1)
	return nil
}

func (b *backlog) writable() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.stalled) > 0 {
		return databaseAway(store.ErrFull)
	}
	return nil
}

// stall refuses new calls until w is released. A nearly full disk would go on taking their documents, but not their PDFs.
func (b *backlog) stall(w *work) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stalled[w] = true
}

func (b *backlog) release(w *work) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.leases, w.call.Lease)
	delete(b.stalled, w)
	b.own.add(w.call.Key.ClientID, w.call.Load, -1)
	if b.drained != nil && len(b.leases) == 0 {
		close(b.drained)
	}
}

// reconcile notes the other fronts' work, and returns the pending calls that nobody is working on.
func (b *backlog) reconcile(pending []store.Unfinished, frontID string) (abandoned []store.Unfinished) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.foreign = loads{}
	for _, call := range pending {
		switch {
		case b.leases[call.Lease]:
		case call.Orphan || call.FrontID == frontID:
			abandoned = append(abandoned, call)
		default:
			b.foreign.add(call.Key.ClientID, call.Load, 1)
		}
	}
	return abandoned
}

// drain refuses further work. The channel is closed once the last is released.
func (b *backlog) drain() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drained == nil {
		b.drained = make(chan struct{})
		if len(b.leases) == 0 {
			close(b.drained)
		}
	}
	return b.drained
}
