package parallel

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMapKeepsTheOrderAndTheBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		inputs := []time.Duration{5, 4, 3, 2, 1, 9, 1}
		results := Map(slices.Values(inputs), 3, func(d time.Duration) time.Duration {
			assert.LessOrEqual(t, running.Add(1), int32(3))
			defer running.Add(-1)
			time.Sleep(d)
			return d
		})
		start := time.Now()
		assert.Equal(t, inputs, slices.Collect(results))
		assert.EqualValues(t, 14, time.Since(start))

		for result := range results {
			if result == 2 {
				break
			}
		}
		assert.Zero(t, running.Load())
	})
}
