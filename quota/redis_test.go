package quota

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// These make Counters of Redis alone, so that a front's own counts hide none of its faults.

func (r *Redis) Spend(ctx context.Context, subject string, demands ...Demand) (Decision, error) {
	return r.decide(ctx, actionSpend, subject, demands)
}

func (r *Redis) Peek(ctx context.Context, subject string, demands ...Demand) (Decision, error) {
	return r.decide(ctx, actionPeek, subject, demands)
}

func (r *Redis) Refund(ctx context.Context, subject string, window int64, demands ...Demand) error {
	return r.refund(ctx, subject, window, demands)
}

func (r *Redis) decide(ctx context.Context, action, subject string, demands []Demand) (Decision, error) {
	now, used, err := r.count(ctx, action, subject, 0, demands)
	if err != nil {
		return Decision{}, err
	}
	return decide(now, demands, used, action == actionSpend), nil
}

func TestRedisCountsOnceWhateverIsLost(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewProxy(t, testenv.Redis(t).Addr)
	counters := NewRedis(connect(t, "redis://"+proxy.Addr))
	testenv.AwaitMinute(10 * time.Second)
	window := spend(t, counters, Demand{Evidence, 10, 8}).Window

	for _, lose := range []func(string){proxy.LoseRequest, proxy.LoseReply} {
		lose("spend")
		decision := spend(t, counters, Demand{Evidence, 10, 2})
		require.True(t, proxy.Lost())
		assert.Empty(t, decision.Refused, "a resent call gets the first answer")
		assert.Equal(t, 0, remaining(t, counters, Evidence, 10))

		lose("refund")
		require.NoError(t, counters.Refund(t.Context(), t.Name(), window, Demand{Evidence, 10, 2}))
		require.True(t, proxy.Lost())
		assert.Equal(t, 2, remaining(t, counters, Evidence, 10))
	}
}

func TestRedisKeysExpireAndRefusalsWriteNothing(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	counters, raw := NewRedis(connect(t, server.URL)), server.Client()
	testenv.AwaitMinute(5 * time.Second)
	spend(t, counters, Demand{Standard, 0, 1})
	assert.Zero(t, raw.DBSize(t.Context()).Val())

	spend(t, counters, Demand{Standard, 5, 1})
	keys := raw.Keys(t.Context(), "*").Val()
	require.Contains(t, keys, countsKey(t.Name()))
	for _, key := range keys {
		ttl := raw.PTTL(t.Context(), key).Val()
		assert.NotEqual(t, time.Duration(-1), ttl, "%s never expires", key)
		assert.LessOrEqual(t, ttl, Window+time.Second, key)
	}
}

func TestRedisWindowIgnoresTheFrontsClock(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	testenv.AwaitMinute(5 * time.Second)
	for i, wrong := range []time.Duration{-time.Hour, 0, time.Hour} {
		front := NewRedis(connect(t, server.URL))
		front.skew.Store(wrong.Milliseconds()) // all that the front's clock decides is the deadline
		decision := spend(t, front, Demand{Standard, 5, 1})
		assert.Equal(t, windowAt(server.Client().Time(t.Context()).Val()), decision.Window)
		assert.Equal(t, 4-i, decision.Standings[0].Remaining)
	}
}

func TestRedisSpendsNothingForACallThatTimedOut(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	counters := NewRedis(connect(t, server.URL))
	testenv.AwaitMinute(10 * time.Second)
	spend(t, counters, Demand{Standard, 5, 1})

	server.Pause()
	_, err := counters.Spend(t.Context(), t.Name(), Demand{Standard, 5, 1})
	require.Error(t, err)
	server.Resume()
	assert.Equal(t, 4, remaining(t, counters, Standard, 5))
}

// lateReplies lets Redis run each spending, and then reports a timeout.
type lateReplies struct{ redis.UniversalClient }

func (l lateReplies) EvalSha(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	reply := l.UniversalClient.EvalSha(ctx, script, keys, args...)
	if args[0] == "undo" { // as after a lost reply
		return l.UniversalClient.EvalSha(ctx, script, keys, args...)
	}
	reply.SetErr(os.ErrDeadlineExceeded)
	return reply
}

func TestRedisTakesBackASpendingWhoseReplyCameTooLate(t *testing.T) {
	t.Parallel()
	client := connect(t, testenv.Redis(t).URL)
	counters := NewRedis(client)
	testenv.AwaitMinute(10 * time.Second)
	spend(t, counters, Demand{Evidence, 5, 2})

	_, err := NewRedis(lateReplies{client}).Spend(t.Context(), t.Name(), Demand{Evidence, 5, 1})
	require.Error(t, err)
	require.Eventually(t, func() bool { return remaining(t, counters, Evidence, 5) != 2 }, 5*time.Second, 5*time.Millisecond)
	assert.Equal(t, 3, remaining(t, counters, Evidence, 5))
}

func TestRedisCountsAfreshAfterAWipe(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	counters := NewRedis(connect(t, server.URL))
	spend(t, counters, Demand{Standard, 5, 5})
	server.Wipe()
	assert.Empty(t, spend(t, counters, Demand{Standard, 5, 5}).Refused)
}
