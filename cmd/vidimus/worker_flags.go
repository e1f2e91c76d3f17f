package main

import (
	"context"
	"errors"
	"runtime"

	"vidimus/pdf"
	"vidimus/pdf/typeset/fonts"
	"vidimus/signing"
	"vidimus/worker"
)

// workerFlags are embedded by every command that draws and seals.
type workerFlags struct {
	Workers *int     `placeholder:"N" help:"How many documents this process draws at once (the cores). 'serve --redis' also takes 0, and then needs no key."`
	FontDir []string `placeholder:"DIR" help:"A folder of further fonts. May be repeated."`
	signingFlags
}

func (f workerFlags) cores() int {
	if f.Workers == nil {
		return runtime.GOMAXPROCS(0)
	}
	return *f.Workers
}

// Validate is called by the flag parser.
func (f workerFlags) Validate() error {
	if f.cores() < 1 {
		return errors.New("--workers (or VIDIMUS_WORKERS) takes 1 or more; only 'serve --redis' can do with 0")
	}
	return nil
}

// openWorkers returns this process's workers. They outlast ctx, since they finish the documents that they hold.
func (f workerFlags) openWorkers(ctx context.Context, mayCreateIdentity bool) (*worker.Local, *signing.Sealer, error) {
	renderer, err := pdf.NewRenderer(f.FontDir...)
	if err != nil {
		return nil, nil, err
	}
	sealer, err := f.openSealer(context.WithoutCancel(ctx), mayCreateIdentity)
	if err != nil {
		return nil, nil, err
	}
	return worker.NewLocal(renderer, sealer, f.cores()), sealer, nil
}

// openRunner is openWorkers for a service, whose fronts compare their workers' fonts.
func (f workerFlags) openRunner(ctx context.Context, mayCreateIdentity bool) (worker.Runner, *signing.Sealer, error) {
	local, sealer, err := f.openWorkers(ctx, mayCreateIdentity)
	if err != nil {
		return nil, nil, err
	}
	summary, err := fonts.Summarize(f.FontDir...)
	return runnerWithFonts{local, summary}, sealer, err
}

type runnerWithFonts struct {
	*worker.Local
	fonts fonts.Summary
}

func (r runnerWithFonts) Fleet() worker.Fleet {
	fleet := r.Local.Fleet()
	fleet.Fonts = r.fonts
	return fleet
}
