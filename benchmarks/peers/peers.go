// Package peers runs the same document through other PDF stacks and through Vidimus, all on the same core.
package peers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"vidimus/benchmarks/load"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
)

// measuredPeriods is how long a peer is timed, after its warm-up.
const measuredPeriods = 10

// Run measures the peers that only names, or all that can run here.
func Run(ctx context.Context, r *rig.Rig, only []string, hurry bool) error {
	cores, coresErr := rig.AllowedCores()
	dir, err := prepare(ctx, r)
	if err := errors.Join(coresErr, err); err != nil {
		return err
	}
	core, others := cores.Split(1)
	table := &report.Table{
		Name: report.Charted, Labels: []string{"Stack"}, Figures: []string{"CPU ms", "Wall ms", "File KB"},
		Title: fmt.Sprintf("One %s document, made and signed on one core.", r.Usual.Name),
	}
	add := func(name string, cost result) { table.Add([]string{name}, cost.CPUMs, cost.WallMs, cost.Bytes/1000) }
	theirs := map[string]result{}
	for _, p := range all {
		if len(only) > 0 && !slices.Contains(only, p.folder) {
			continue
		}
		fmt.Fprintln(os.Stderr, "Running", p.name)
		cost, err := p.run(ctx, r, core, dir, filepath.Join(dir, documentFile), hurry)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			table.Note("%s could not be run on this machine.", p.name)
			continue
		}
		add(p.name, cost)
		theirs[p.folder] = cost
	}

	var o ours
	if err := errors.Join(
		core.Confine(ctx, func() error { return o.measureInMemory(ctx, r) }),
		o.measureTable(ctx, r),
		o.measureCommand(ctx, r, cores),
		others.Confine(ctx, func() error { return o.measureCalls(ctx, r, core) }),
	); err != nil {
		return err
	}
	add("Vidimus, in memory like the peers", o.inMemory)
	add("Vidimus, `render` on many files", o.command)
	add(fmt.Sprintf("Vidimus, whole HTTP call, %d at once", load.AtOnce), o.call)
	add("Vidimus, whole HTTP call, 1 at once", o.loneCall)

	own := newSubmissions()
	_, withPDFBox := theirs[pdfBox]
	ownTable, err := own.measure(ctx, r, cores, dir, withPDFBox, hurry)
	if err != nil {
		return err
	}
	if hurry {
		clear(theirs)
		ownTable.Note("The peers had no warm-up, so the figures in both tables understate their speed.")
	}
	r.Results.Add(table)
	r.Results.Add(ownTable)
	r.Results.Add(o.judge(theirs, own))
	return nil
}

func (o *ours) judge(theirs map[string]result, own *submissions) *report.Table {
	table := report.Targets("targets", "The targets. Those for speed are ratios of CPU time within that run.")
	if peer, ran := theirs[pdfBox]; ran {
		table.AtLeast("Parse, render and sign in memory: times as fast as PDFBox", 7, peer.CPUMs/o.inMemory.CPUMs)
		table.AtLeast("`render` on many files: times as fast as PDFBox", 6.5, peer.CPUMs/o.command.CPUMs)
		table.AtLeast("A whole call: times as fast as PDFBox's bare render and sign", 4.5, peer.CPUMs/o.call.CPUMs)
		own.judge(table)
	} else {
		table.Note("The targets against PDFBox were not judged.")
	}
	if peer, ran := theirs[goPlain]; ran {
		table.AtLeast("`render` on many files: times as fast as plain fpdf + pdfsign", 4, peer.CPUMs/o.command.CPUMs)
	} else {
		table.Note("The target against plain fpdf + pdfsign was not judged.")
	}
	table.AtLeast("429s for the cost of a whole call", 15, o.call.CPUMs/o.refusal.CPUMs)
	table.AtLeast("Replays for the cost of a whole call", 4, o.call.CPUMs/o.replay.CPUMs)
	table.AtMost("world.json: times the cost of signing-audit", 2, o.world.CPUMs/o.inMemory.CPUMs)
	if o.twoCoreSpeedup > 0 {
		table.AtLeast("`render` on two cores: times as fast as on one, in wall time", 1.8, o.twoCoreSpeedup)
	}
	table.AtMost("signing-audit, sealed: the largest of its variations, in KB", 36, o.largestKB)
	table.AtMost("A table of 20,000 × 5 short cells, sealed, in MB", 3, o.tableMB)
	return table
}
