package main

import (
	"context"
	"path/filepath"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/load"
	"vidimus/benchmarks/rig"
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
	)
	return err
}
