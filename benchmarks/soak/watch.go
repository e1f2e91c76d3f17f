package soak

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
)

const (
	readings = 240
	// Both move with the calls in flight and with the collector, so flat means within these.
	maxMemoryGrowthPercent = 10
	maxGoroutineGrowth     = 25
)

// vitals are read from the service all through a run.
type vitals struct {
	memoryMB, goroutines []float64
	peakMB               float64
}

// watch reads them for the plan's duration, and ends the run with stop if it cannot.
func (s *stand) watch(ctx context.Context, stop context.CancelCauseFunc) (v vitals) {
	ticker := time.NewTicker(s.plan.Duration / (readings + 1))
	defer ticker.Stop()
	for deadline := time.Now().Add(s.plan.Duration); ; {
		if <-ticker.C; time.Now().After(deadline) {
			return v
		}
		memory, peak, memoryErr := s.Front.MemoryMB()
		goroutines, metricErr := s.Metric(ctx, "go_goroutines")
		stored, err := s.DataGB()
		if stored > 1.05*s.plan.DiskGB+1 {
			err = fmt.Errorf("the data has outgrown --disk-gb, at %.1f GB", stored)
		}
		if err := errors.Join(memoryErr, metricErr, err); err != nil {
			stop(err)
			return v
		}
		v = vitals{append(v.memoryMB, memory), append(v.goroutines, goroutines), peak}
		if len(v.memoryMB)%(readings/20) == 0 {
			fmt.Fprintf(os.Stderr, "%6s left: %4.0f MB resident, %4.0f goroutines, %4.1f GB stored\n",
				time.Until(deadline).Round(time.Second), memory, goroutines, stored)
		}
	}
}

// watched reads the vitals while drive runs.
func (s *stand) watched(ctx context.Context, drive func(context.Context)) (vitals, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	read := make(chan vitals)
	go func() { read <- s.watch(ctx, stop) }()
	drive(ctx)
	v := <-read
	if len(v.memoryMB) < 4 {
		stop(errors.New("the run was too short to judge"))
	}
	return v, context.Cause(ctx)
}

func (v vitals) judge(table *report.Table) {
	early, late := earlyAndLate(v.memoryMB)
	table.AtMost(fmt.Sprintf("Growth of resident memory from %.0f MB, in %%", early), maxMemoryGrowthPercent, 100*(late-early)/early)
	early, late = earlyAndLate(v.goroutines)
	table.AtMost(fmt.Sprintf("Growth of goroutines from %.0f", early), maxGoroutineGrowth, late-early)
	table.AtMost("Peak resident memory, in MB", 200, v.peakMB)
}

// earlyAndLate returns the medians of the second and of the last quarter. In the first, bounded caches are still filling.
func earlyAndLate(values []float64) (early, late float64) {
	quarter := len(values) / 4
	return measure.Percentile(values[quarter:2*quarter], 50), measure.Percentile(values[len(values)-quarter:], 50)
}
