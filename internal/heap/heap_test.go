package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestThePercentFallsAsTheHeapGrows(t *testing.T) {
	for live, want := range map[int64]int{0: 800, 16 << 20: 200, 50 << 20: 100, 256 << 20: 25, 8 << 30: 10} {
		got := settingsFor(live, 200<<20)
		assert.Equal(t, want, got.percent, live)
		assert.GreaterOrEqual(t, got.limit, 200<<20+live+live/10, "there is always room to work in")
	}
}

func TestPaceFollowsTheHeapUpAndDown(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	reaches := func(percent uint64) {
		assert.Eventually(t, func() bool {
			runtime.GC()
			gogc := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(gogc)
			return gogc[0].Value.Uint64() == percent
		}, time.Minute, time.Millisecond)
	}
	Pace()
	large := make([]byte, leastGarbage*3/2)
	reaches(100)
	runtime.KeepAlive(large)
	reaches(800)
}
