// Package stages measures each stage of a call by itself, in this process and on one core.
package stages

import (
	"context"
	"fmt"
	"runtime"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
	"vidimus/signing"
)

var costColumns = []string{"CPU ms", "Wall ms", "Allocations", "KB allocated"}

func figures(cost measure.Cost) []float64 {
	return []float64{cost.CPUMs, cost.WallMs, cost.Allocations, cost.Bytes / 1000}
}

// ByDocument measures every stage for each document, with the default identity.
func ByDocument(ctx context.Context, r *rig.Rig, all []*documents.Varier) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	dir, err := r.Folder()
	if err != nil {
		return err
	}
	p, err := OpenPipeline(ctx, signing.Config{DataDir: dir, MayCreate: true})
	if err != nil {
		return err
	}
	defer p.Close()
	table := &report.Table{
		Name: "stages", Labels: []string{"Document", "Stage"}, Figures: costColumns,
		Title: fmt.Sprintf("Stages of one call, with P-256 at B-B: means over %s.", r.Period),
	}
	if !rig.HasRedis() {
		table.Note("The queue is left out, since redis-server is not installed.")
	}
	for _, document := range all {
		costs, err := p.Measure(ctx, document, r.Period)
		if err != nil {
			return fmt.Errorf("%s: %w", document.Name, err)
		}
		label := fmt.Sprintf("%s, %.0f KB", document.Name, p.FileKB(50))
		for _, stage := range []string{"parse", "layout", "finish", "sign", Whole} {
			table.Add([]string{label, stage}, figures(costs[stage])...)
		}
		stored, err := measureStore(ctx, r, document.Variation(0), p.last)
		if err != nil {
			return fmt.Errorf("storing %s: %w", document.Name, err)
		}
		table.Add([]string{label, "store"}, figures(stored)...)
		if rig.HasRedis() {
			queued, err := measureQueue(ctx, r, document.Variation(0), p.last)
			if err != nil {
				return fmt.Errorf("queueing %s: %w", document.Name, err)
			}
			table.Add([]string{label, "queue"}, figures(queued)...)
		}
	}
	r.Results.Add(table)
	return nil
}
