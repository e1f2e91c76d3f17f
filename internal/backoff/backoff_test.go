package backoff

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestDelayDoublesUpToItsMaximum(t *testing.T) {
	policy := Policy{First: time.Second, Max: 5 * time.Second}
	for failures, full := range map[int]time.Duration{1: time.Second, 2: 2 * time.Second, 3: 4 * time.Second, 4: policy.Max, 1 << 30: policy.Max} {
		for range 100 {
			delay := policy.Delay(failures)
			assert.LessOrEqual(t, delay, full)
			assert.Greater(t, delay, full*3/4)
		}
	}
}
