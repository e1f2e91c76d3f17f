package quota

import (
	"math/rand/v2"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/redisconn"
	"vidimus/internal/testenv"
)

// backEnd is a set of counters, and a way to end a subject's window.
type backEnd struct {
	Counters
	endWindow func(subject string)
}

func TestMemory(t *testing.T) {
	now := time.Date(2027, 1, 4, 9, 30, 15, 0, time.UTC)
	testCounters(t, backEnd{NewMemory(func() time.Time { return now }), func(string) { now = now.Add(Window) }})
}

func TestRedis(t *testing.T) {
	t.Parallel()
	testCounters(t, redisBackEnd(t, testenv.Redis(t).URL))
}

func TestRedisCluster(t *testing.T) {
	t.Parallel()
	url, _ := testenv.RedisCluster(t)
	testCounters(t, redisBackEnd(t, url))
}

// Redis's clock cannot be set, so a window is ended by dating its counts a minute back.
func redisBackEnd(t *testing.T, url string) backEnd {
	client := connect(t, url)
	testenv.AwaitMinute(10 * time.Second)
	return backEnd{NewRedis(client), func(subject string) {
		require.NoError(t, client.HIncrBy(t.Context(), countsKey(subject), "window", -1).Err())
	}}
}

func connect(t *testing.T, url string) redis.UniversalClient {
	client, err := redisconn.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func spend(t *testing.T, c Counters, demands ...Demand) Decision {
	t.Helper()
	decision, err := c.Spend(t.Context(), t.Name(), demands...)
	require.NoError(t, err)
	return decision
}

func remaining(t *testing.T, c Counters, counter Counter, limit int) int {
	t.Helper()
	return spend(t, c, Demand{counter, limit, 0}).Standings[0].Remaining
}

func testCounters(t *testing.T, c backEnd) {
	t.Run("a refusal by one counter drains no other", func(t *testing.T) {
		call := []Demand{{Standard, 10, 1}, {Evidence, 3, 2}}
		first, second := spend(t, c, call...), spend(t, c, call...)
		assert.Empty(t, first.Refused)
		assert.Equal(t, Evidence, second.Refused)
		assert.Equal(t, []Standing{{Standard, 10, 9}, {Evidence, 3, 1}}, first.Standings)
		assert.Equal(t, first.Standings, second.Standings)
		assert.Equal(t, 9, remaining(t, c, Standard, 10))
	})
	t.Run("the first counter that is short is named", func(t *testing.T) {
		assert.Equal(t, Standard, spend(t, c, Demand{Standard, 0, 1}, Demand{Evidence, 0, 1}).Refused)
	})
	t.Run("60 of 80 concurrent calls pass", func(t *testing.T) {
		var passed atomic.Int32
		var calls sync.WaitGroup
		for range 80 {
			calls.Go(func() {
				decision, err := c.Spend(t.Context(), t.Name(), Demand{Standard, 600, 1}, Demand{Evidence, 60, 1})
				if assert.NoError(t, err) && decision.Refused == "" {
					passed.Add(1)
				}
			})
		}
		calls.Wait()
		assert.EqualValues(t, 60, passed.Load())
		assert.Equal(t, 540, remaining(t, c, Standard, 600))
	})
	t.Run("the next call sees a changed limit", func(t *testing.T) {
		spend(t, c, Demand{Evidence, 2, 2})
		assert.Equal(t, Evidence, spend(t, c, Demand{Evidence, 2, 1}).Refused)
		assert.Empty(t, spend(t, c, Demand{Evidence, 3, 1}).Refused)
		lowered := spend(t, c, Demand{Standard, 5, 1}, Demand{Evidence, 1, 0})
		assert.Empty(t, lowered.Refused, "reading an overdrawn counter is no refusal")
		assert.Equal(t, []Standing{{Standard, 5, 4}, {Evidence, 1, 0}}, lowered.Standings)
	})
	t.Run("every counter restarts with the window, and refusals do not carry over", func(t *testing.T) {
		for range 5 {
			spend(t, c, Demand{Standard, 2, 1}, Demand{Evidence, 2, 1})
		}
		c.endWindow(t.Name())
		spend(t, c, Demand{Standard, 2, 1})
		assert.Equal(t, 1, remaining(t, c, Standard, 2))
		assert.Equal(t, 2, remaining(t, c, Evidence, 2))
	})
	t.Run("a refund counts only in its own window", func(t *testing.T) {
		decision := spend(t, c, Demand{Evidence, 10, 4})
		require.NoError(t, c.Refund(t.Context(), t.Name(), decision.Window-1, Demand{Evidence, 10, 4}))
		assert.Equal(t, 6, remaining(t, c, Evidence, 10))
		require.NoError(t, c.Refund(t.Context(), t.Name(), decision.Window, Demand{Evidence, 10, 4}))
		assert.Equal(t, 10, remaining(t, c, Evidence, 10))
	})
	t.Run("random calls agree with a model", func(t *testing.T) { testAgainstModel(t, c) })
}

func testAgainstModel(t *testing.T, c Counters) {
	random := rand.New(rand.NewPCG(1, 2))
	window := spend(t, c).Window
	used := map[string]*[2]int{"a": {}, "b": {}, "}{": {}}
	for range 300 {
		subject := []string{"a", "b", "}{"}[random.IntN(3)]
		demands := []Demand{{Standard, random.IntN(12), random.IntN(3)}, {Evidence, random.IntN(12), random.IntN(3)}}
		counts, action := used[subject], random.IntN(4)
		if action == 0 {
			require.NoError(t, c.Refund(t.Context(), subject, window, demands...))
			*counts = [2]int{max(0, counts[0]-demands[0].Cost), max(0, counts[1]-demands[1].Cost)}
			continue
		}
		call, fits := c.Spend, true
		if action == 1 {
			call = c.Peek
		}
		for i, demand := range demands {
			fits = fits && (demand.Cost == 0 || counts[i]+demand.Cost <= demand.Limit)
		}
		decision, err := call(t.Context(), subject, demands...)
		require.NoError(t, err)
		require.Equal(t, fits, decision.Refused == "")
		for i, demand := range demands {
			if fits && action != 1 {
				counts[i] += demand.Cost
			}
			require.Equal(t, max(0, demand.Limit-counts[i]), decision.Standings[i].Remaining)
		}
	}
}

func TestRetryAfterIsRoundedUpAndNeverZero(t *testing.T) {
	for into, want := range map[time.Duration]int{
		0: 60, time.Millisecond: 60, time.Second: 59, 28500 * time.Millisecond: 32, Window - time.Nanosecond: 1,
	} {
		now := time.Date(2027, 1, 4, 9, 30, 0, 0, time.FixedZone("", 20*60+7)).Truncate(Window).Add(into)
		assert.Equal(t, want, spend(t, NewMemory(func() time.Time { return now })).RetryAfter(), into)
	}
	assert.Equal(t, 1, Decision{}.RetryAfter())
}

func TestAddress(t *testing.T) {
	for addr, want := range map[string]string{
		"192.0.2.1":                "192.0.2.1",
		"::ffff:192.0.2.1":         "192.0.2.1",
		"2001:db8:1:2::1":          "2001:db8:1:2::/64",
		"2001:db8:1:2:ffff:0:1:77": "2001:db8:1:2::/64",
		"fe80::1%eth0":             "fe80::/64",
	} {
		assert.Equal(t, want, Address(netip.MustParseAddr(addr)))
	}
}
