package issuer

import (
	"sync"
	"time"
)

const (
	// A caller holds a connection and its memory until it is answered. So many get through a burst.
	maxCallers = 1000
	// When the front slows down under a load that it has been carrying, as when its disk stalls, it will catch up.
	// Refusing would help nobody, so the line may grow longer.
	maxCallersInAStall = 4000
	usualLoad          = 1.25 // arrivals for each answer
	// When even those are too few, the load is beyond the front, and a long line would only make each call slower
	// and dearer. It then keeps just enough callers to stay busy, until it has refused none for calmAfter.
	fewCallers = 64
	calmAfter  = time.Second

	clientPercent    = 40
	maxClientCallers = maxCallers * clientPercent / 100
)

// callers counts this front's new calls from the arrival of their bodies until their answers.
type callers struct {
	capacity func() int // of the workers

	mu       sync.Mutex
	byClient map[string]int
	total    int
	few      int // the limit until calmAt
	calmAt   time.Time

	arrivals, answers rate
}

func newCallers(capacity func() int) *callers {
	return &callers{capacity: capacity, byClient: map[string]int{}, arrivals: rate{span: 3 * time.Second}, answers: rate{span: 30 * time.Second}}
}

// longest is how far the line may grow before the front is swamped.
func (c *callers) longest(coming int) int {
	if c.arrivals.with(coming) < usualLoad*c.answers.with(0) {
		return maxCallersInAStall
	}
	return maxCallers
}

func (c *callers) limit() int {
	if c.few > 0 && time.Now().Before(c.calmAt) {
		return c.few
	}
	c.few = 0
	return maxCallers
}

// withinShares leaves out what a client holds beyond its share of a line that has shrunk, so that it cannot fill it alone.
func (c *callers) withinShares(limit int) (count int) {
	for _, own := range c.byClient {
		count += min(own, limit*clientPercent/100)
	}
	return count
}

func (c *callers) swamped(coming int) bool {
	limit := c.limit()
	if c.total+coming < limit || c.withinShares(limit)+coming < limit {
		return false
	}
	if c.few == 0 {
		if c.total+coming < c.longest(coming) {
			return false
		}
		c.few = min(fewCallers+2*c.capacity(), maxCallers)
	}
	c.calmAt = time.Now().Add(calmAfter)
	return true
}

// Swamped reports that this front has all the callers it can take, with those coming, who wait ahead to send their bodies.
// It is for refusing before any look at the record, which would cost as much again as the refusal.
func (i *Issuer) Swamped(coming int) bool {
	i.callers.mu.Lock()
	defer i.callers.mu.Unlock()
	return i.callers.swamped(coming)
}

// room says why the client's next call should not send its body, if that is so.
func (c *callers) room(clientID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.byClient[clientID] >= c.limit()*clientPercent/100:
		return ErrClientBacklog
	case c.swamped(0):
		return ErrSwamped
	}
	return nil
}

// enter admits a call that had room, even if the front is swamped by now: it may have waited to send its body, and a
// refusal is only cheap and quick before that. The limits here just bound the memory.
func (c *callers) enter(clientID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.byClient[clientID] >= maxClientCallers:
		return ErrClientBacklog
	case c.total >= c.longest(0)+maxCallers:
		return ErrSwamped
	}
	c.byClient[clientID]++
	c.total++
	c.arrivals.count()
	return nil
}

func (c *callers) leave(clientID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byClient[clientID]--; c.byClient[clientID] == 0 {
		delete(c.byClient, clientID)
	}
	c.total--
	c.answers.count()
}
