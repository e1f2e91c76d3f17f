package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/large"
	"vidimus/benchmarks/load"
	"vidimus/benchmarks/peers"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
	"vidimus/benchmarks/scale"
	"vidimus/benchmarks/soak"
	"vidimus/benchmarks/stages"
)

type benchCommand struct {
	Documents []string `arg:"" optional:"" type:"existingfile" help:"Your own documents, whose stages are measured after the samples'."`
	Only      []string `enum:"stages,seals,load,large" help:"Measure only these parts: ${enum}."`
	Workers   []int    `default:"0,1,2,4" help:"The set-ups to load: so many workers behind Redis, or 0 for embedded."`
	rigFlags
}

func (c benchCommand) Run(ctx context.Context) error {
	paths, err := filepath.Glob(filepath.Join(rig.Samples, "*.json"))
	if err != nil {
		return err
	}
	var all []*documents.Varier
	for _, path := range append(paths, c.Documents...) {
		document, err := documents.Open(path, c.Seed)
		if err != nil {
			return err
		}
		all = append(all, document)
	}
	_, err = c.measure(c.Only,
		part{"stages", func(r *rig.Rig) error { return stages.ByDocument(ctx, r, all) }},
		part{"seals", func(r *rig.Rig) error { return stages.BySeal(ctx, r) }},
		part{"load", func(r *rig.Rig) error { return load.Run(ctx, r, c.Workers) }},
		part{"large", func(r *rig.Rig) error { return large.Run(ctx, r) }},
	)
	return err
}

type peersCommand struct {
	Only  []string `help:"Run only these peers, by their folders in benchmarks/peers/drivers."`
	Hurry bool     `help:"Skip the peers' warm-up, to try the set-up. That is unfair to them, so no target against them is judged."`
	rigFlags
}

func (c peersCommand) Run(ctx context.Context) error {
	_, err := c.measure(nil, part{"peers", func(r *rig.Rig) error { return peers.Run(ctx, r, c.Only, c.Hurry) }})
	return err
}

type scaleCommand struct {
	Only []string `enum:"queue,workers,fairness" help:"Run only these experiments: ${enum}."`
	rigFlags
}

func (c scaleCommand) Run(ctx context.Context) error {
	_, err := c.measure(nil, part{"scale", func(r *rig.Rig) error { return scale.Run(ctx, r, c.Only) }})
	return err
}

type soakCommand struct {
	Only     []string      `enum:"overload,soak,memory" help:"Run only these parts: ${enum}."`
	Duration time.Duration `default:"20m" help:"Of the soak. Full load, for the memory, takes half as long, and overload a tenth."`
	DiskGB   float64       `name:"disk-gb" help:"The most evidence to keep on disk during a run; the rest is erased. By default, four fifths of what is free."`
	Clients  int           `default:"16" help:"How many clients share the load."`
	rigFlags
}

func (c soakCommand) Run(ctx context.Context) error {
	if c.Duration <= 0 || c.Duration > 50*time.Minute || c.Clients < 1 || c.DiskGB < 0 {
		return errors.New("--duration, --clients and --disk-gb must be more than 0, and --duration at most 50m, within a token's life")
	}
	plan := func(runDivisor, gaugeDivisor time.Duration) soak.Plan {
		return soak.Plan{Duration: c.Duration / runDivisor, Gauge: c.Duration / gaugeDivisor, DiskGB: c.DiskGB, Clients: c.Clients}
	}
	missed, err := c.measure(c.Only,
		part{"overload", func(r *rig.Rig) error { return soak.Overload(ctx, r, plan(10, 60)) }},
		part{"soak", func(r *rig.Rig) error { return soak.Soak(ctx, r, plan(1, 120)) }},
		part{"memory", func(r *rig.Rig) error { return soak.FullLoad(ctx, r, plan(2, 60)) }},
	)
	if err == nil && missed {
		err = errors.New("a target was missed")
	}
	return err
}

type docsCommand struct {
	Out string `default:"${out}" help:"The folder whose JSON replaces that in benchmarks/results."`
}

func (c docsCommand) Run() error { return report.Publish(c.Out, ".") }
