package quota

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestShared(t *testing.T) {
	t.Parallel()
	now := time.Now()
	inRedis := redisBackEnd(t, testenv.Redis(t).URL)
	testCounters(t, backEnd{NewShared(inRedis.Counters.(*Redis), func() time.Time { return now }), func(subject string) {
		inRedis.endWindow(subject)
		now = now.Add(Window)
	}})
}

func TestAFrontKeepsTheLimitWhileRedisEvicts(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t, "--maxmemory", "3mb", "--maxmemory-policy", "allkeys-random")
	counters, raw := NewShared(NewRedis(connect(t, server.URL)), nil), server.Client()
	testenv.AwaitMinute(20 * time.Second)
	var admitted atomic.Int32
	for range 4 {
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() {
				if decision, err := counters.Spend(t.Context(), t.Name(), Demand{Evidence, 5, 1}); err == nil && decision.Refused == "" {
					admitted.Add(1)
				}
			})
		}
		calls.Wait()
		for raw.Exists(t.Context(), countsKey(t.Name())).Val() == 1 {
			raw.Set(t.Context(), time.Now().String(), strings.Repeat("x", 50<<10), 0)
		}
	}
	assert.EqualValues(t, 5, admitted.Load())
}

func TestARefusalByTheFrontsOwnCountSpendsNothing(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	inRedis := NewRedis(connect(t, server.URL))
	counters := NewShared(inRedis, nil)
	testenv.AwaitMinute(10 * time.Second)
	first := spend(t, counters, Demand{Standard, 9, 1}, Demand{Evidence, 5, 4})
	server.Wipe()

	refused := spend(t, counters, Demand{Standard, 9, 1}, Demand{Evidence, 5, 2})
	assert.Equal(t, Evidence, refused.Refused)
	assert.Equal(t, first.Standings, refused.Standings)
	assert.Equal(t, first.Window, refused.Window)
	assert.LessOrEqual(t, refused.Reset, first.Reset)
	assert.Equal(t, 9, remaining(t, inRedis, Standard, 9))
	assert.Equal(t, 8, remaining(t, counters, Standard, 9))
}

func TestOneCountHoldsAcrossAnOutage(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	counters := NewShared(NewRedis(connect(t, server.URL)), nil)
	call, evidence := Demand{Standard, 4, 1}, Demand{Evidence, 9, 1}
	testenv.AwaitMinute(20 * time.Second)
	spend(t, counters, call, evidence)
	window := spend(t, counters, call).Window

	server.Kill()
	_, err := counters.Spend(t.Context(), t.Name(), call, evidence)
	require.Error(t, err)
	_, err = counters.Peek(t.Context(), t.Name(), call, evidence)
	require.NoError(t, err)
	_, err = counters.Spend(t.Context(), t.Name(), call, evidence)
	require.Error(t, err, "nor once the outage is known")
	assert.Equal(t, window, spend(t, counters, call).Window)
	require.NoError(t, counters.Refund(t.Context(), t.Name(), window, call))
	assert.Empty(t, spend(t, counters, call).Refused)
	assert.Empty(t, spend(t, counters, call).Refused)
	assert.Equal(t, Standard, spend(t, counters, call).Refused)

	server.Start()
	require.Eventually(t, func() bool { return !counters.skipsRedis() }, time.Minute, 10*time.Millisecond)
	assert.Equal(t, Standard, spend(t, counters, call, evidence).Refused)
}

func TestADepartedCallerIsNoOutage(t *testing.T) {
	t.Parallel()
	counters := NewShared(NewRedis(connect(t, testenv.Redis(t).URL)), nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := counters.Spend(ctx, "client", Demand{Standard, 3, 1})
	assert.ErrorIs(t, err, context.Canceled)
	assert.False(t, counters.skipsRedis())
}
