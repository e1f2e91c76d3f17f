// Package quota counts what a client or an address spends in each minute of the clock.
//
// Counters hold only what was used. The limit comes with every demand, so a changed limit applies to the next call.
package quota

import (
	"context"
	"net/netip"
	"time"
)

// Window is how long counts last. They restart from zero at :00 and do not refill in between.
const Window = time.Minute

// Counter names one budget of a subject.
type Counter string

// Standard and Evidence are counted per client, the others per [Address].
const (
	Standard     Counter = "standard"
	Evidence     Counter = "evidence"
	Token        Counter = "token"
	Public       Counter = "public"
	InvalidToken Counter = "invalid_token"
)

// Demand asks for Cost units of a counter that allows Limit a window. A Cost of 0 only reads, and always fits.
// The demands of one call name different counters.
type Demand struct {
	Counter     Counter
	Limit, Cost int
}

// Standing is what is left of a counter after a call.
type Standing struct {
	Counter          Counter
	Limit, Remaining int
}

// Decision is the answer to a list of demands.
type Decision struct {
	Refused   Counter       // the first demand that did not fit; empty when all did
	Standings []Standing    // one for each demand, in order
	Window    int64         // names the window to Refund
	Reset     time.Duration // until the window ends
}

// RetryAfter is the seconds to the window's end, rounded up and never 0.
func (d Decision) RetryAfter() int {
	return max(1, int((d.Reset+time.Second-1)/time.Second))
}

// Counters keeps the counts of every subject. Implementations are safe for concurrent use.
type Counters interface {
	// Spend takes every demand or, if one does not fit, none.
	Spend(ctx context.Context, subject string, demands ...Demand) (Decision, error)
	// Peek says whether Spend would pass, and spends nothing.
	Peek(ctx context.Context, subject string, demands ...Demand) (Decision, error)
	// Refund gives back what Spend took in that window. Once the window is over there is nothing to give back.
	Refund(ctx context.Context, subject string, window int64, demands ...Demand) error
}

// Address returns the subject that an IP address is counted under.
// IPv6 counts by the /64, since one host may use a new address of its network for each call.
func Address(addr netip.Addr) string {
	addr = addr.Unmap()
	if !addr.Is6() {
		return addr.String()
	}
	return netip.PrefixFrom(addr, 64).Masked().String()
}

func windowAt(now time.Time) int64 { return now.Unix() / int64(Window/time.Second) }

// decide judges demands against what each counter had used before them. With spend, the standings
// of an allowed call include its cost.
func decide(now time.Time, demands []Demand, used []int, spend bool) Decision {
	decision := Decision{
		Standings: make([]Standing, len(demands)),
		Window:    windowAt(now),
		Reset:     now.Truncate(Window).Add(Window).Sub(now),
	}
	for i, demand := range demands {
		remaining := max(0, demand.Limit-used[i])
		if demand.Cost > remaining && decision.Refused == "" {
			decision.Refused = demand.Counter
		}
		decision.Standings[i] = Standing{demand.Counter, demand.Limit, remaining}
	}
	if spend && decision.Refused == "" {
		for i, demand := range demands {
			decision.Standings[i].Remaining -= demand.Cost
		}
	}
	return decision
}
