package quota

import (
	"context"
	"sync/atomic"
	"time"
)

// probeInterval is how often, at most, a Fallback asks whether its primary is back.
const probeInterval = 250 * time.Millisecond

// Fallback counts in a primary and, while that is away, locally. Only the calls that discover an outage wait for it.
type Fallback struct {
	primary, local Counters
	away, probing  atomic.Bool
}

// NewFallback returns counters that fail only when local does, or when the caller gives up.
func NewFallback(primary, local Counters) *Fallback { return &Fallback{primary: primary, local: local} }

// Spend implements [Counters].
func (f *Fallback) Spend(ctx context.Context, subject string, demands ...Demand) (Decision, error) {
	return f.ask(ctx, func(c Counters) (Decision, error) { return c.Spend(ctx, subject, demands...) })
}

// Peek implements [Counters].
func (f *Fallback) Peek(ctx context.Context, subject string, demands ...Demand) (Decision, error) {
	return f.ask(ctx, func(c Counters) (Decision, error) { return c.Peek(ctx, subject, demands...) })
}

// Refund implements [Counters]. It goes to the side that was spent from: local windows are handed out negated.
func (f *Fallback) Refund(ctx context.Context, subject string, window int64, demands ...Demand) error {
	if window < 0 {
		return f.local.Refund(ctx, subject, -window, demands...)
	}
	return f.primary.Refund(ctx, subject, window, demands...)
}

func (f *Fallback) ask(ctx context.Context, call func(Counters) (Decision, error)) (Decision, error) {
	if !f.away.Load() {
		decision, err := call(f.primary)
		if err == nil || ctx.Err() != nil {
			return decision, err
		}
		f.away.Store(true)
	}
	if f.probing.CompareAndSwap(false, true) {
		go f.probe()
	}
	decision, err := call(f.local)
	decision.Window = -decision.Window
	return decision, err
}

func (f *Fallback) probe() {
	if _, err := f.primary.Peek(context.Background(), ""); err == nil {
		f.away.Store(false)
	}
	time.AfterFunc(probeInterval, func() { f.probing.Store(false) })
}
