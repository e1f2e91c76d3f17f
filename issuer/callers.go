package issuer

import "sync"

// A caller holds a connection and its memory until it is answered. Past these numbers it would wait long enough
// that a prompt refusal serves it better.
const (
	maxClientCallers = 400
	maxCallers       = 1000
)

// callers counts this front's new calls from the arrival of their bodies until their answers.
type callers struct {
	mu       sync.Mutex
	byClient map[string]int
	total    int
}

// Swamped reports that this front has all the callers it can take. It is for refusing before any look at the record,
// which would cost as much again as the refusal, and slow down the calls that are under way.
func (i *Issuer) Swamped() bool {
	i.callers.mu.Lock()
	defer i.callers.mu.Unlock()
	return i.callers.total >= maxCallers
}

// room says why the client's next call could not enter, if that is so.
func (c *callers) room(clientID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.check(clientID)
}

func (c *callers) check(clientID string) error {
	switch {
	case c.byClient[clientID] >= maxClientCallers:
		return ErrClientBacklog
	case c.total >= maxCallers:
		return ErrBacklogFull
	}
	return nil
}

func (c *callers) enter(clientID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.check(clientID); err != nil {
		return err
	}
	c.byClient[clientID]++
	c.total++
	return nil
}

func (c *callers) leave(clientID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byClient[clientID]--
	c.total--
}
