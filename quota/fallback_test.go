package quota

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hanging is a primary that, while away, fails only after a second.
type hanging struct {
	*Memory
	away atomic.Bool
}

func (h *hanging) wait(ctx context.Context) error {
	if h.away.Load() {
		time.Sleep(time.Second)
		return errors.New("away")
	}
	return ctx.Err()
}

func (h *hanging) Spend(ctx context.Context, subject string, demands ...Demand) (Decision, error) {
	if err := h.wait(ctx); err != nil {
		return Decision{}, err
	}
	return h.Memory.Spend(ctx, subject, demands...)
}

func (h *hanging) Peek(ctx context.Context, subject string, demands ...Demand) (Decision, error) {
	if err := h.wait(ctx); err != nil {
		return Decision{}, err
	}
	return h.Memory.Peek(ctx, subject, demands...)
}

func TestFallbackCountsLocallyDuringAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		primary, local := &hanging{Memory: NewMemory(time.Now)}, NewMemory(time.Now)
		counters, call := NewFallback(primary, local), Demand{Standard, 3, 1}
		spend(t, counters, call)

		primary.away.Store(true)
		start := time.Now()
		window := spend(t, counters, call).Window
		spend(t, counters, call)
		spend(t, counters, call)
		assert.Equal(t, Standard, spend(t, counters, call).Refused)
		assert.Equal(t, time.Second, time.Since(start), "only the first call waits")

		time.Sleep(5 * time.Second)
		primary.away.Store(false)
		spend(t, counters)
		synctest.Wait()
		assert.Equal(t, 2, remaining(t, counters, Standard, 3), "back on the primary")

		require.NoError(t, counters.Refund(t.Context(), t.Name(), window, call))
		assert.Equal(t, 2, remaining(t, primary, Standard, 3))
		assert.Equal(t, 1, remaining(t, local, Standard, 3))
	})
}

func TestFallbackTakesNoDepartedCallerForAnOutage(t *testing.T) {
	counters := NewFallback(&hanging{Memory: NewMemory(time.Now)}, NewMemory(time.Now))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := counters.Spend(ctx, "client", Demand{Standard, 3, 1})
	assert.ErrorIs(t, err, context.Canceled)
	assert.False(t, counters.away.Load())
}
