package soak

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"os"
	"sync"
	"time"

	"vidimus/benchmarks/load"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
)

const (
	soakShare   = 0.7 // of capacity
	badShare    = 0.05
	greedyLimit = 60 // a minute
)

// Soak mixes good calls with all that a public service meets.
func Soak(ctx context.Context, r *rig.Rig, plan Plan) error {
	return apart(ctx, r, plan, time.Duration(soakShare*float64(plan.Duration)), func(s *stand) error {
		greedy, err := s.AddCaller(ctx, greedyLimit)
		if err != nil {
			return err
		}
		var good, bad, slow, vanishing, flood *measure.Run
		vitals, err := s.watched(ctx, func(ctx context.Context) {
			var streams sync.WaitGroup
			stream := func(run **measure.Run, perSecond float64, call measure.Call) {
				streams.Go(func() { *run = measure.AtRate(ctx, perSecond, plan.Duration, call) })
			}
			stream(&bad, soakShare*s.capacity*badShare/(1-badShare), s.badRequest(ctx))
			stream(&good, soakShare*s.capacity, s.issuing(ctx))
			stream(&slow, 2, s.slowUpload)
			stream(&vanishing, 3, s.vanish)
			stream(&flood, 50*greedyLimit/60, greedy.Issuing(ctx, r.Usual))
			streams.Wait()
		})
		if err != nil {
			return err
		}
		table := s.targets("soak", "Soak: 70% of the starting capacity on half of the cores, with 5% bad requests, slow and vanishing callers, and one client at 50 times its limit", good)
		allowOnly(table, "Good calls not completed", good, http.StatusCreated)
		allowOnly(table, "Slow uploads not completed", slow, http.StatusCreated)
		allowOnly(table, "Bad requests not refused as such", bad,
			http.StatusBadRequest, http.StatusUnauthorized, http.StatusUnprocessableEntity, http.StatusTooManyRequests)
		allowOnly(table, "Stalled uploads that were never cut off", vanishing, gone)
		allowOnly(table, "Answers to the greedy client other than 201 and 429", flood, http.StatusCreated, http.StatusTooManyRequests)
		table.AtMost("Its completed calls", greedyLimit*(math.Ceil(flood.Elapsed.Minutes())+1), float64(len(flood.Latencies[http.StatusCreated])))
		vitals.judge(table)
		s.audit(ctx, table)
		r.Results.Add(table)
		return nil
	})
}

func (s *stand) audit(ctx context.Context, table *report.Table) {
	audit, err := s.rig.Vidimus(ctx, nil, "audit", "--data", s.Data)
	failures := 0.0
	if err != nil {
		failures = 1
		fmt.Fprintf(os.Stderr, "%s%v\n", audit.Output, err)
	}
	table.AtMost("Failures of `vidimus audit` afterwards", 0, failures)
}

// FullLoad watches the memory of a service that is never idle.
func FullLoad(ctx context.Context, r *rig.Rig, plan Plan) error {
	return onCores(ctx, r, plan, nil, plan.Duration, func(s *stand) error {
		var run *measure.Run
		vitals, err := s.watched(ctx, func(ctx context.Context) { run = measure.Saturate(ctx, load.AtOnce, plan.Duration, s.issuing(ctx)) })
		if err != nil {
			return err
		}
		table := s.targets("memory", fmt.Sprintf("Full load: %d calls in flight on all cores", load.AtOnce), run)
		allowOnly(table, "Calls not completed", run, http.StatusCreated)
		vitals.judge(table)
		r.Results.Add(table)
		return nil
	})
}
