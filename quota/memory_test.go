package quota

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMemoryStaysBoundedUnderEverNewAddresses(t *testing.T) {
	now := time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC)
	memory := NewMemory(func() time.Time { return now })
	for i := range 4 * maxAddresses {
		_, _ = memory.Spend(t.Context(), strconv.Itoa(i), Demand{Token, 60, 1})
	}
	assert.LessOrEqual(t, len(memory.addresses), 2*maxAddresses)

	passed := 0
	for range 100 {
		if spend(t, memory, Demand{Token, 60, 1}).Refused == "" {
			passed++
		}
	}
	assert.LessOrEqual(t, passed, 60, "a latecomer must not escape its limit")
	assert.Greater(t, passed, 30, "nor be shut out")
	assert.Equal(t, 600, remaining(t, memory, Standard, 600), "clients share nothing")

	now = now.Add(Window)
	spend(t, memory)
	assert.Empty(t, memory.addresses)
}

func BenchmarkMemorySpend(b *testing.B) {
	memory := NewMemory(time.Now)
	for b.Loop() {
		_, _ = memory.Spend(b.Context(), "client", Demand{Standard, 1 << 30, 1}, Demand{Evidence, 1 << 30, 1})
	}
}
