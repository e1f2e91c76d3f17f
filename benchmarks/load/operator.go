package load

import (
	"context"
	"fmt"
	"math"
	"runtime"

	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
)

const (
	quotedCallMs = 325 // of CPU for one signed PDF, as another service of this kind quotes it
	headroom     = 0.8 // of capacity, which an operator may sell
)

// forOperator measures a client that has the service to itself, and derives the rest from the peak.
func forOperator(ctx context.Context, r *rig.Rig, site *rig.Site, issue Scenario, peak rig.Metered) error {
	table := &report.Table{
		Name:   "operator",
		Title:  fmt.Sprintf("One client of the embedded service, on %d cores.", runtime.NumCPU()),
		Labels: []string{"Calls a minute"},
		Figures: []string{
			"% of a core, idle service", "% of a core, busy service", "% of a core at 325 ms", "Clients held", "Clients held at 325 ms",
		},
	}
	for _, perMinute := range []float64{60, 600} {
		alone, err := site.Meter(issue.Status, func() *measure.Run { return measure.AtRate(ctx, perMinute/60, 5*r.Period, issue.Call) })
		if err != nil {
			return err
		}
		table.Add([]string{report.Format(perMinute)},
			percentOfCore(perMinute, alone.CallCPUMs), percentOfCore(perMinute, peak.CallCPUMs), percentOfCore(perMinute, quotedCallMs),
			clientsHeld(perMinute, peak.PerSecond(issue.Status)), clientsHeld(perMinute, float64(runtime.NumCPU())*1000/quotedCallMs))
	}
	r.Results.Add(table)
	return nil
}

func percentOfCore(perMinute, callMs float64) float64 { return 100 * perMinute * callMs / 60_000 }

func clientsHeld(perMinute, peakPerSecond float64) float64 {
	return math.Floor(headroom * peakPerSecond * 60 / perMinute)
}
