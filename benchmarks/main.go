// Command benchmarks measures Vidimus. The Makefile runs it, from the project's root; docs/benchmarks.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
	"vidimus/benchmarks/scale"
)

type commands struct {
	Bench benchCommand `cmd:"" help:"Measure stages, keys, load and large inputs."`
	Peers peersCommand `cmd:"" help:"Compare with other ways to make a signed PDF, and judge the speed targets."`
	Scale scaleCommand `cmd:"" help:"Measure what scaling out costs and gives."`
	Soak  soakCommand  `cmd:"" help:"Hold the service under load for long, and fail if it suffers."`
	Docs  docsCommand  `cmd:"" help:"Write the latest results into the manual."`

	FaultyWorker scale.FaultyWorker `cmd:"" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	command := kong.Parse(&commands{}, kong.Vars{"out": "out/bench"}, kong.BindTo(ctx, (*context.Context)(nil)))
	err := command.Run()
	stop()
	command.FatalIfErrorf(err)
}

// rigFlags are embedded by every command that measures.
type rigFlags struct {
	Period time.Duration `default:"1s" help:"How long one measurement takes. Slower ones take a multiple."`
	Seed   uint64        `default:"1" help:"Decides the documents' words, ids and times."`
	Binary string        `default:"bin/vidimus" type:"existingfile" help:"The vidimus to measure."`
	Out    string        `default:"${out}" help:"The folder for the JSON. Its disk holds the data while a run lasts."`
}

// part is a measurement that can be run by itself.
type part struct {
	name string
	run  func(*rig.Rig) error
}

// measure runs the parts that only names, or all, and saves each one's results as NAME.json.
func (f rigFlags) measure(only []string, parts ...part) (missed bool, err error) {
	usual, err := documents.Open(filepath.Join(rig.Samples, "signing-audit.json"), f.Seed)
	if err != nil {
		return false, err
	}
	if err := os.MkdirAll(f.Out, 0o755); err != nil {
		return false, err
	}
	scratch, err := os.MkdirTemp(f.Out, "scratch-") // not in /tmp, which may be memory, where commits cost nothing
	if err == nil {
		scratch, err = filepath.Abs(scratch)
	}
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	for _, part := range parts {
		if len(only) > 0 && !slices.Contains(only, part.name) {
			continue
		}
		results, err := report.Begin()
		if err != nil {
			return false, err
		}
		if err := part.run(&rig.Rig{Binary: f.Binary, Scratch: scratch, Period: f.Period, Seed: f.Seed, Usual: usual, Results: results}); err != nil {
			return false, err
		}
		if err := results.Save(filepath.Join(f.Out, part.name+".json")); err != nil {
			return false, err
		}
		missed = missed || results.Missed()
	}
	fmt.Printf("The figures are in %s, as JSON.\n", f.Out)
	return missed, nil
}
