package testenv

import (
	"sync"
	"testing"
)

// Shared is a server that all tests of this process share. Its watchdog removes it when the process ends.
type Shared struct {
	mu      sync.Mutex
	addr    string
	process *Process // held, or the collector would close its watchdog's pipe
}

// Addr starts the server if it is the first to need it.
func (s *Shared) Addr(t testing.TB, describe func(t testing.TB, addr string) (ready func() error, command []string)) string {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.addr == "" {
		addr := "127.0.0.1:" + FreePort(t)
		ready, command := describe(t, addr)
		p := newProcess(t)
		p.ready, p.command = ready, command
		p.Start()
		s.addr, s.process = addr, p
	}
	return s.addr
}
