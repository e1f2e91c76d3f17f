// Package soak holds the embedded service under load for long, at and beyond its capacity.
package soak

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"slices"
	"time"

	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
)

// Plan is how long a run lasts, and what it may use.
type Plan struct {
	Duration time.Duration
	Gauge    time.Duration // how long it takes to measure the capacity
	DiskGB   float64
	Clients  int
}

// stand is a service whose capacity is known.
type stand struct {
	*rig.Site
	rig      *rig.Rig
	plan     Plan
	callers  []*rig.Caller
	capacity float64 // calls a second
	erased   float64 // the share of the evidence that is erased again
}

// apart runs use with the service on half of the cores, so that its callers do not take from its capacity.
func apart(ctx context.Context, r *rig.Rig, plan Plan, busy time.Duration, use func(*stand) error) error {
	cores, err := rig.AllowedCores()
	if err != nil {
		return err
	}
	service, callers := cores.Split(len(cores) / 2)
	return callers.Confine(ctx, func() error { return onCores(ctx, r, plan, service, busy, use) })
}

// onCores runs use on a new service, which is to do as much as it can in the busy time.
func onCores(ctx context.Context, r *rig.Rig, plan Plan, cores rig.Cores, busy time.Duration, use func(*stand) error) error {
	site, err := r.Start(ctx, rig.Setup{Cores: cores})
	if err != nil {
		return err
	}
	defer site.Close()
	s := &stand{Site: site, rig: r, plan: plan, callers: make([]*rig.Caller, plan.Clients)}
	for i := range s.callers {
		if s.callers[i], err = site.AddCaller(ctx, rig.Unlimited); err != nil {
			return err
		}
	}
	if err := s.fitDisk(ctx, plan.Gauge+busy); err != nil {
		return err
	}
	if s.capacity, err = s.peak(ctx); err != nil {
		return err
	}
	return errors.Join(use(s), ctx.Err())
}

func (s *stand) anyCaller() *rig.Caller { return s.callers[mathrand.IntN(len(s.callers))] }

// issuing returns a call that has a new document sealed, and now and then erased at once.
func (s *stand) issuing(ctx context.Context) measure.Call {
	return func() (int, error) {
		caller := s.anyCaller()
		if mathrand.Float64() >= s.erased {
			return caller.Issuing(ctx, s.rig.Usual)()
		}
		answer, err := caller.Issue(ctx, rand.Text(), s.rig.Usual.Variation(rig.Fresh()))
		if refused, ok := errors.AsType[rig.StatusError](err); ok {
			return refused.Status, nil
		} else if err != nil {
			return 0, err
		}
		if status, err := caller.Erase(ctx, answer.Results[0].ID); status != http.StatusNoContent {
			return status, err
		}
		return http.StatusCreated, nil
	}
}

// targets returns a table that says how the run went.
func (s *stand) targets(name, how string, run *measure.Run) *report.Table {
	table := report.Targets(name, fmt.Sprintf("%s, for %s.", how, s.plan.Duration))
	const created = http.StatusCreated
	table.Note("Capacity was %s calls a second. %s calls of %d clients were completed, %s a second, with a p50 of %s ms and a p99 of %s ms.",
		report.Format(s.capacity), report.Format(float64(len(run.Latencies[created]))), len(s.callers),
		report.Format(run.PerSecond(created)), report.Format(run.PercentileMs(created, 50)), report.Format(run.PercentileMs(created, 99)))
	if s.erased > 0 {
		table.Note("To stay within %s GB of disk, %.0f%% of the calls also erased their evidence; the capacity and the times include that.",
			report.Format(s.plan.DiskGB), 100*s.erased)
	}
	return table
}

// allowOnly judges the answers of a run, and names any that are not among the allowed.
func allowOnly(table *report.Table, what string, run *measure.Run, allowed ...int) {
	table.AtMost(what, 0, float64(run.Count(func(status int) bool { return !slices.Contains(allowed, status) })))
	if err := run.Expect(allowed...); err != nil {
		table.Note("%s: %v.", what, err)
	}
}
