package soak

import (
	"context"
	"net/http"
	"slices"
	"time"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
)

const overloadTurns = 3

// Overload offers five times what the service can do. Refusals take their part of the core, so the dearer the
// document, the fewer they are.
func Overload(ctx context.Context, r *rig.Rig, plan Plan) error {
	longer, err := documents.New("500 events", documents.Events(500), r.Seed)
	if err != nil {
		return err
	}
	for _, document := range []*documents.Varier{r.Usual, longer} {
		with := *r
		with.Usual = document
		if err := apart(ctx, &with, plan, plan.Duration+overloadTurns*plan.Gauge, func(s *stand) error { return s.overload(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// overload takes turns with measuring the capacity, since the machine's speed drifts and the database grows.
// Each turn starts on an idle service, and so includes the filling of its queue.
func (s *stand) overload(ctx context.Context) error {
	run, capacities := &measure.Run{Latencies: map[int][]time.Duration{}}, s.capacity
	for turn := range overloadTurns {
		run.Add(measure.AtRate(ctx, 5*s.capacity, s.plan.Duration/overloadTurns, s.issuing(ctx)))
		after, err := s.peak(ctx)
		if err != nil {
			return err
		}
		capacities += after
		s.capacity = capacities / float64(turn+2)
	}
	_, peakMB, err := s.Front.MemoryMB()
	if err != nil {
		return err
	}
	table := s.targets("overload", "Overload with "+s.rig.Usual.Name+": 5 times the capacity, on half of the cores", run)
	table.AtLeast("Completed calls a second, in % of capacity", 80, 100*run.PerSecond(http.StatusCreated)/s.capacity)
	allowOnly(table, "Calls neither completed nor refused", run, http.StatusCreated, http.StatusTooManyRequests, http.StatusServiceUnavailable)
	refusals := slices.Concat(run.Latencies[http.StatusTooManyRequests], run.Latencies[http.StatusServiceUnavailable])
	table.AtLeast("Calls refused", 1, float64(len(refusals)))
	if len(refusals) > 0 {
		table.AtMost("p99 of a refusal, in ms", 250, measure.Ms(measure.Percentile(refusals, 99)))
	}
	table.Note("Resident memory peaked at %.0f MB.", peakMB)
	s.rig.Results.Add(table)
	return nil
}
