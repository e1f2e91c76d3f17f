// Package heap suits the garbage collector to a heap that is usually a few megabytes and sometimes hundreds.
// No fixed GOGC fits both: the small one is collected too often, or the large one doubles.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The garbage allowed between collections is as much as the live heap, within these bounds.
const (
	leastGarbage = 32 << 20
	mostGarbage  = 64 << 20
	leastPercent = 10 // or a huge heap would be collected all the time
	// The runtime multiplies this much by GOGC even when less is live.
	runtimeMinimum = 4 << 20
	// Large buffers leave holes that the runtime returns to the system only slowly, unless it is near a memory limit.
	// The limit rises with the live heap, so that it never starves a process that needs more.
	leastLimit = 384 << 20
)

// Pace sets GOGC and GOMEMLIMIT anew after each collection, unless the operator has set either.
func Pace() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		adjust(settings{})
	}
}

type settings struct {
	percent int
	limit   int64
}

func adjust(current settings) {
	next := settingsFor(measure())
	if next != current {
		debug.SetGCPercent(next.percent)
		debug.SetMemoryLimit(next.limit)
	}
	// The next collection frees this object. It holds a pointer, so that it shares no block with others.
	runtime.AddCleanup(new(*byte), adjust, next)
}

// measure returns the live heap, and what else counts towards the memory limit and cannot be returned, such as stacks.
func measure() (live, overhead int64) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return value(0), value(1) - value(2) - value(3) - value(4)
}

func settingsFor(live, overhead int64) settings {
	live = max(live, runtimeMinimum)
	percent := max(100*min(max(live, leastGarbage), mostGarbage)/live, leastPercent)
	return settings{percent: int(percent), limit: max(leastLimit, overhead+live+live*percent/100)}
}
