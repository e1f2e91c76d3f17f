package measure

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// maxInFlight bounds an open loop. A call that has to wait for room is still timed from when it was due.
const maxInFlight = 16_000

// Call makes one call and returns its HTTP status.
type Call func() (status int, err error)

// Run is the outcome of a loop.
type Run struct {
	Elapsed   time.Duration           // until the last answer
	Latencies map[int][]time.Duration // by status; 0 is a call that got no answer
	Err       error                   // of the first such call

	mu sync.Mutex
}

func (r *Run) time(since time.Time, call Call) {
	status, err := call()
	took := time.Since(since)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		status = 0
		if r.Err == nil {
			r.Err = err
		}
	}
	r.Latencies[status] = append(r.Latencies[status], took)
}

// AtRate starts calls at even intervals, whether or not earlier ones have been answered, and times each from when
// it was due. A service that stalls therefore cannot hide it by holding its callers back.
func AtRate(ctx context.Context, perSecond float64, period time.Duration, call Call) *Run {
	run, start := &Run{Latencies: map[int][]time.Duration{}}, time.Now()
	inFlight := make(chan struct{}, maxInFlight)
	var calls sync.WaitGroup
	for n := 0; (n == 0 || float64(n) < perSecond*period.Seconds()) && ctx.Err() == nil; n++ {
		due := start.Add(time.Duration(float64(n) / perSecond * float64(time.Second)))
		sleepUntil(due)
		inFlight <- struct{}{}
		calls.Go(func() {
			run.time(due, call)
			<-inFlight
		})
	}
	calls.Wait()
	if ctx.Err() == nil {
		sleepUntil(start.Add(period))
	}
	run.Elapsed = time.Since(start)
	return run
}

// sleepUntil asks the system, since time.Sleep may be a millisecond late, which is longer than most calls.
func sleepUntil(due time.Time) {
	for time.Now().Before(due) {
		runtime.Gosched() // the call that was just started goes first
		left := unix.NsecToTimeval(max(0, time.Until(due).Nanoseconds()))
		_, _ = unix.Select(0, nil, nil, nil, &left) // a signal may end it early
	}
}

// Saturate keeps so many calls in flight.
func Saturate(ctx context.Context, atOnce int, period time.Duration, call Call) *Run {
	run, start := &Run{Latencies: map[int][]time.Duration{}}, time.Now()
	var lanes sync.WaitGroup
	var begun atomic.Bool
	for range atOnce {
		lanes.Go(func() {
			for ctx.Err() == nil && (!begun.Swap(true) || time.Since(start) < period) {
				run.time(time.Now(), call)
			}
		})
	}
	lanes.Wait()
	run.Elapsed = time.Since(start)
	return run
}

// Add makes another run part of this one.
func (r *Run) Add(other *Run) {
	r.Elapsed, r.Err = r.Elapsed+other.Elapsed, cmp.Or(r.Err, other.Err)
	for status, calls := range other.Latencies {
		r.Latencies[status] = append(r.Latencies[status], calls...)
	}
}

// Expect returns an error unless there were calls, and all were answered with one of these statuses.
func (r *Run) Expect(statuses ...int) error {
	for other, calls := range r.Latencies {
		if other == 0 {
			return fmt.Errorf("%d calls got no answer: %w", len(calls), r.Err)
		} else if !slices.Contains(statuses, other) {
			return fmt.Errorf("%d calls were answered with %d instead of %v", len(calls), other, statuses)
		}
	}
	if len(r.Latencies) == 0 {
		return context.Canceled
	}
	return nil
}

// Count returns the number of calls whose status matches.
func (r *Run) Count(matches func(status int) bool) (count int) {
	for status, calls := range r.Latencies {
		if matches(status) {
			count += len(calls)
		}
	}
	return count
}

// PerSecond returns the rate of answers with this status.
func (r *Run) PerSecond(status int) float64 {
	return float64(len(r.Latencies[status])) / r.Elapsed.Seconds()
}

// PercentileMs returns a percentile of the latency of the answers with this status.
func (r *Run) PercentileMs(status, percent int) float64 {
	return Ms(Percentile(r.Latencies[status], percent))
}
