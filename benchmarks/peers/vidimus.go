package peers

import (
	"context"
	"errors"
	"os"
	"runtime"

	"vidimus/benchmarks/load"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
	"vidimus/benchmarks/stages"
	"vidimus/signing"
)

// ours are Vidimus's figures for one document on one core.
type ours struct {
	inMemory, world result
	largestKB       float64
	command         result
	twoCoreSpeedup  float64 // 0 on a machine with one
	call, loneCall  result
	replay, refusal result
}

func (o *ours) measureInMemory(ctx context.Context, r *rig.Rig) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	dir, dirErr := r.Folder()
	world, err := r.Sample("world")
	if err := errors.Join(dirErr, err); err != nil {
		return err
	}
	pipeline, err := stages.OpenPipeline(ctx, signing.Config{DataDir: dir, MayCreate: true})
	if err != nil {
		return err
	}
	defer pipeline.Close()
	worldCosts, worldErr := pipeline.Measure(ctx, world, measuredPeriods*r.Period/2)
	costs, err := pipeline.Measure(ctx, r.Usual, measuredPeriods*r.Period/2)
	o.inMemory = result{costs[stages.Whole].CPUMs, costs[stages.Whole].WallMs, 1000 * pipeline.FileKB(50)}
	o.world, o.largestKB = result{CPUMs: worldCosts[stages.Whole].CPUMs}, pipeline.FileKB(100)
	return errors.Join(worldErr, err)
}

func (o *ours) measureCommand(ctx context.Context, r *rig.Rig, cores rig.Cores) error {
	count := r.Scaled(5000)
	one, err := r.RenderFiles(ctx, cores[:1], count)
	if err != nil {
		return err
	}
	defer os.RemoveAll(one.Dir)
	sample, err := os.Stat(one.PDFs[0])
	if err != nil {
		return err
	}
	o.command = result{measure.Ms(one.CPU) / float64(count), measure.Ms(one.Wall) / float64(count), float64(sample.Size())}
	if len(cores) < 2 {
		return nil
	}
	two, err := r.RenderFiles(ctx, cores[:2], count)
	if err != nil {
		return err
	}
	o.twoCoreSpeedup = one.Wall.Seconds() / two.Wall.Seconds()
	return os.RemoveAll(two.Dir)
}

func (o *ours) measureCalls(ctx context.Context, r *rig.Rig, core rig.Cores) error {
	site, err := r.Start(ctx, rig.Setup{Cores: core})
	if err != nil {
		return err
	}
	defer site.Close()
	s, err := load.Prepare(ctx, site, r.Usual)
	if err != nil {
		return err
	}
	for _, m := range []struct {
		load.Scenario
		atOnce int
		into   *result
	}{{s.Issue, 1, &o.loneCall}, {s.Issue, load.AtOnce, &o.call}, {s.Replay, load.AtOnce, &o.replay}, {s.Refused, load.AtOnce, &o.refusal}} {
		run, err := m.Saturate(ctx, site, m.atOnce, measuredPeriods*r.Period/2)
		if err != nil {
			return err
		}
		*m.into = result{run.CallCPUMs, 1000 / run.PerSecond(m.Status), 1000 * s.FileKB}
	}
	return nil
}
