package main

import (
	"context"
	"errors"
	"runtime"

	"vidimus/pdf"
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
