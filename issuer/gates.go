package issuer

import (
	"sync"

	"vidimus/store"
)

// gates make this front's concurrent attempts with one key bind it one at a time. The record alone would keep
// them from running twice, but each would spend evidence first, and for a moment refuse other calls.
type gates struct {
	mu   sync.Mutex
	open map[store.Key]*gate
}

type gate struct {
	sync.Mutex     // held from spending the counters until the key is bound
	binds      int // how often the key was bound while the gate was open
	attempts   int // guarded by gates.mu
}

func (g *gates) enter(key store.Key) *gate {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open == nil {
		g.open = map[store.Key]*gate{}
	}
	if g.open[key] == nil {
		g.open[key] = &gate{}
	}
	g.open[key].attempts++
	return g.open[key]
}

func (g *gates) leave(key store.Key) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open[key].attempts--; g.open[key].attempts == 0 {
		delete(g.open, key)
	}
}

// settled waits for a binding under way, and returns binds.
func (g *gate) settled() int {
	g.Lock()
	defer g.Unlock()
	return g.binds
}
