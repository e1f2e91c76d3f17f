package quota

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

// probeInterval is how often, at most, an unavailable Redis is asked whether it is back.
const probeInterval = 250 * time.Millisecond

// Shared counts each call twice: in Redis, with every front's calls, and in memory, with this front's alone.
// The higher count holds, so whatever Redis forgets, no front admits more than the limit.
//
// While Redis is unavailable the counts go on in memory alone, and only the calls that discover the outage wait for it.
// But evidence is then not spent, since each front would grant the whole limit of what is paid for.
type Shared struct {
	redis *Redis
	now   func() time.Time
	// One for even windows and one for odd, since a reply from the last window may arrive after one from the next.
	own                  [2]*Memory
	unavailable, probing atomic.Bool
}

// NewShared returns counters whose own counts follow Redis's clock, unless now is given.
func NewShared(redis *Redis, now func() time.Time) *Shared {
	return &Shared{redis: redis, now: now, own: [2]*Memory{NewMemory(nil), NewMemory(nil)}}
}

// Spend implements [Counters].
func (s *Shared) Spend(ctx context.Context, subject string, demands ...Demand) (Decision, error) {
	return s.count(ctx, actionSpend, subject, demands)
}

// Peek implements [Counters].
func (s *Shared) Peek(ctx context.Context, subject string, demands ...Demand) (Decision, error) {
	return s.count(ctx, actionPeek, subject, demands)
}

// Refund implements [Counters].
func (s *Shared) Refund(ctx context.Context, subject string, window int64, demands ...Demand) error {
	own, at := s.memoryAt(time.Unix(0, 0).Add(time.Duration(window) * Window))
	if err := own.Refund(ctx, subject, windowAt(at), demands...); err != nil || !takesEvidence(demands) && s.skipsRedis() {
		return err
	}
	return s.redis.refund(ctx, subject, window, demands)
}

func (s *Shared) count(ctx context.Context, action, subject string, demands []Demand) (Decision, error) {
	now, used, inRedis := s.redis.now(), make([]int, len(demands)), false
	spend := action == actionSpend
	if needsRedis := spend && takesEvidence(demands); needsRedis || !s.skipsRedis() {
		switch redisNow, redisUsed, err := s.redis.count(ctx, action, subject, 0, demands); {
		case err == nil:
			now, used, inRedis = redisNow, redisUsed, true
		case needsRedis || ctx.Err() != nil:
			return Decision{}, err
		default:
			s.unavailable.Store(true)
		}
	}
	spentInRedis := inRedis && spend && decide(now, demands, used, spend).Refused == ""
	own, at := s.memoryAt(now)
	own.mu.Lock()
	own.decide(at, subject, demands, used, spend)
	own.mu.Unlock()
	decision := decide(now, demands, used, spend)
	if spentInRedis && decision.Refused != "" {
		_ = s.redis.refund(context.WithoutCancel(ctx), subject, decision.Window, demands) // failing that, the window ends
	}
	return decision, nil
}

func takesEvidence(demands []Demand) bool {
	return slices.ContainsFunc(demands, func(d Demand) bool { return d.Counter == Evidence && d.Cost > 0 })
}

func (s *Shared) memoryAt(at time.Time) (*Memory, time.Time) {
	if s.now != nil {
		at = s.now()
	}
	return s.own[windowAt(at)&1], at
}

// skipsRedis also starts the probe that ends an outage.
func (s *Shared) skipsRedis() bool {
	if !s.unavailable.Load() {
		return false
	}
	if s.probing.CompareAndSwap(false, true) {
		go func() {
			if _, _, err := s.redis.count(context.Background(), actionPeek, "", 0, nil); err == nil {
				s.unavailable.Store(false)
			}
			time.AfterFunc(probeInterval, func() { s.probing.Store(false) })
		}()
	}
	return true
}
