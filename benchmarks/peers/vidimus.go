package peers

import (
	"context"
	"errors"
	"os"
	"runtime"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/load"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
	"vidimus/benchmarks/stages"
	"vidimus/signing"
)

// ours are Vidimus's figures for one document on one core.
type ours struct {
	inMemory, world result
	tableMB         float64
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

func (o *ours) measureTable(ctx context.Context, r *rig.Rig) error {
	runner, sealer, err := openWorker(ctx, r)
	if err != nil {
		return err
	}
	defer sealer.Close()
	size, err := sealedSize(ctx, runner, documents.Table(20_000, 5))
	o.tableMB = float64(size) / 1e6
	return err
}

// measureCommand takes the median of five runs, since the disk makes single ones differ by a tenth.
func (o *ours) measureCommand(ctx context.Context, r *rig.Rig, cores rig.Cores) error {
	var cpu, wall, size, speedup []float64
	for range 5 {
		one, err := renderFiles(ctx, r, cores[:1])
		if err != nil {
			return err
		}
		cpu, wall, size = append(cpu, one.CPUMs), append(wall, one.WallMs), append(size, one.Bytes)
		if len(cores) > 1 {
			two, err := renderFiles(ctx, r, cores[:2])
			if err != nil {
				return err
			}
			speedup = append(speedup, one.WallMs/two.WallMs)
		}
	}
	o.command = result{measure.Percentile(cpu, 50), measure.Percentile(wall, 50), measure.Percentile(size, 50)}
	o.twoCoreSpeedup = measure.Percentile(speedup, 50)
	return nil
}

func renderFiles(ctx context.Context, r *rig.Rig, cores rig.Cores) (result, error) {
	count := r.Scaled(5000)
	rendered, err := r.RenderFiles(ctx, cores, count)
	defer os.RemoveAll(rendered.Dir)
	if err != nil {
		return result{}, err
	}
	sample, err := os.Stat(rendered.PDFs[0])
	if err != nil {
		return result{}, err
	}
	return result{measure.Ms(rendered.CPU) / float64(count), measure.Ms(rendered.Wall) / float64(count), float64(sample.Size())}, nil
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
