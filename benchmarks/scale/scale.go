// Package scale measures what scaling out costs and gives, over HTTP and a real Redis.
package scale

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
)

// experiments each compare two set-ups, and add a verdict.
type experiments struct {
	*rig.Rig
	table        *report.Table
	faultyWorker []string // the command
}

// Run makes the experiments that only names, or all.
func Run(ctx context.Context, r *rig.Rig, only []string) error {
	if !rig.HasRedis() {
		return errors.New("scaling out needs redis-server, which is not installed")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	e := experiments{r, report.Targets("scale", "Scaling out, with workers of one core each."), []string{self, "faulty-worker"}}
	for _, experiment := range []struct {
		name string
		run  func(context.Context) error
	}{{"queue", e.queueOverhead}, {"workers", e.moreWorkers}, {"fairness", e.fairness}} {
		if len(only) > 0 && !slices.Contains(only, experiment.name) {
			continue
		}
		if err := experiment.run(ctx); err != nil {
			return err
		}
	}
	r.Results.Add(e.table)
	return nil
}

func (e experiments) moreWorkers(ctx context.Context) error {
	timeline, timelineErr := documents.New("2,000 events", documents.Events(2000), e.Seed)
	prose, proseErr := documents.New("20,000 Arabic words", documents.Arabic(20_000), e.Seed)
	if err := errors.Join(timelineErr, proseErr); err != nil {
		return err
	}
	if runtime.NumCPU() < 4 {
		e.table.Note("The front, Redis and the callers share these %d cores with the workers, which caps what a second worker can add.", runtime.NumCPU())
	}
	for _, document := range []*documents.Varier{timeline, prose} {
		if err := e.speedup(ctx, crew{"", nil, 2, 4}, document, 1.7); err != nil {
			return err
		}
	}
	return e.speedup(ctx, crew{", with a signer that takes 50 ms", append(e.faultyWorker, "--delay", "50ms"), 8, 16}, e.Usual, 7)
}

func (e experiments) queueOverhead(ctx context.Context) error {
	var medians [2]float64
	for workers := range medians {
		err := e.WithCaller(ctx, rig.Setup{Workers: workers}, func(_ *rig.Site, caller *rig.Caller) error {
			run := measure.AtRate(ctx, 50, 4*e.Period, caller.Issuing(ctx, e.Usual)) // each call finds its worker idle
			medians[workers] = run.PercentileMs(http.StatusCreated, 50)
			return run.Expect(http.StatusCreated)
		})
		if err != nil {
			return err
		}
	}
	e.table.AtMost("ms that Redis adds to the p50 of a call", 10, medians[1]-medians[0])
	return nil
}

// crew is a number of workers of one kind.
type crew struct {
	remark                string
	command               []string
	workers, callsForEach int
}

func (e experiments) speedup(ctx context.Context, c crew, document *documents.Varier, target float64) error {
	var rates [2]float64
	for i, workers := range []int{1, c.workers} {
		err := e.WithCaller(ctx, rig.Setup{Workers: workers, WorkerCommand: c.command}, func(_ *rig.Site, caller *rig.Caller) error {
			call := caller.Issuing(ctx, document)
			measure.Saturate(ctx, workers*c.callsForEach, 2*e.Period, call) // loads the fonts
			run := measure.Saturate(ctx, workers*c.callsForEach, 8*e.Period, call)
			rates[i] = run.PerSecond(http.StatusCreated)
			return run.Expect(http.StatusCreated)
		})
		if err != nil {
			return err
		}
	}
	e.table.AtLeast(fmt.Sprintf("%d workers against 1 (%s a second), on %s%s", c.workers, report.Format(rates[0]), document.Name, c.remark),
		target, rates[1]/rates[0])
	return nil
}
