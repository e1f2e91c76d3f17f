package service

import (
	"context"
	"sync"

	"vidimus/store"
	"vidimus/worker"
)

// rootRecorder is a runner that records the root of each seal before its PDF can be stored.
type rootRecorder struct {
	worker.Runner
	store *store.Store
	known sync.Map // by their DER
}

func (r *rootRecorder) Run(ctx context.Context, job worker.Job) (worker.Result, error) {
	result, err := r.Runner.Run(ctx, job)
	if err != nil {
		return result, err
	}
	return result, r.record(ctx, result.Root)
}

// roots returns, in DER, every root that this service's seals chain to: the living workers' and all earlier ones.
func (r *rootRecorder) roots(ctx context.Context) ([][]byte, error) {
	for _, seal := range r.Fleet().Seals {
		if err := r.record(ctx, seal.Root); err != nil {
			return nil, err
		}
	}
	return r.store.Roots(ctx)
}

func (r *rootRecorder) record(ctx context.Context, root []byte) error {
	if _, known := r.known.Load(string(root)); known || len(root) == 0 {
		return nil
	}
	if err := r.store.AddRoot(ctx, root); err != nil {
		return err
	}
	r.known.Store(string(root), true)
	return nil
}
