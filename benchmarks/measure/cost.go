// Package measure counts time and memory, and drives calls at a fixed rate or as fast as they are answered.
package measure

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// CPU returns the user and system time that a living process has used, to the nanosecond. 0 is this process.
func CPU(pid int) (time.Duration, error) {
	var used unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|2), &used); err != nil { // Linux's clock_getcpuclockid
		return 0, fmt.Errorf("reading the CPU time of process %d: %w", pid, err)
	}
	return time.Duration(used.Nano()), nil
}

// Cost is what one call spends.
type Cost struct{ CPUMs, WallMs, Allocations, Bytes float64 }

// Plus adds two costs.
func (c Cost) Plus(d Cost) Cost {
	return Cost{c.CPUMs + d.CPUMs, c.WallMs + d.WallMs, c.Allocations + d.Allocations, c.Bytes + d.Bytes}
}

func (c Cost) times(factor float64) Cost {
	return Cost{c.CPUMs * factor, c.WallMs * factor, c.Allocations * factor, c.Bytes * factor}
}

// Lap ends a stage and begins the next. A stage named "" is left out.
type Lap func(stage string)

// Stages calls round again and again in this process, and returns the mean cost of each stage that it names.
// Allocations are counted in rounds of their own, since counting them disturbs the times.
func Stages(period time.Duration, round func(Lap) error) (map[string]Cost, error) {
	if _, err := CPU(0); err != nil {
		return nil, err
	}
	epoch := time.Now()
	readTimes := func() Cost {
		cpu, _ := CPU(0) // it has just worked
		return Cost{CPUMs: Ms(cpu), WallMs: Ms(time.Since(epoch))}
	}
	var memory runtime.MemStats
	readMemory := func() Cost {
		runtime.ReadMemStats(&memory)
		return Cost{Allocations: float64(memory.Mallocs), Bytes: float64(memory.TotalAlloc)}
	}

	means := map[string]Cost{}
	for _, pass := range []struct {
		period time.Duration
		read   func() Cost
	}{{period / 5, func() Cost { return Cost{} }}, {period, readTimes}, {period / 5, readMemory}} { // the first warms up
		sums, last, rounds := map[string]Cost{}, pass.read(), 0
		lap := func(stage string) {
			now := pass.read()
			sums[stage], last = sums[stage].Plus(now).Plus(last.times(-1)), now
		}
		for start := time.Now(); rounds == 0 || time.Since(start) < pass.period; rounds++ {
			if err := round(lap); err != nil {
				return nil, err
			}
		}
		for stage, sum := range sums {
			means[stage] = means[stage].Plus(sum.times(1 / float64(rounds)))
		}
	}
	delete(means, "")
	return means, nil
}

// Ms converts to milliseconds.
func Ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Percentile returns the least value that so many percent of the values do not exceed, or 0 if there are none.
func Percentile[T time.Duration | float64](values []T, percent int) T {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[max(0, (len(values)*percent+99)/100-1)]
}
