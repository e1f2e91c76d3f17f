package service

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"vidimus/internal/backoff"
	"vidimus/store"
	"vidimus/worker"
)

// rootsInterval is how often the roots are read again, since commands change them while the service runs.
const rootsInterval = 500 * time.Millisecond

// rootGuard is a runner that passes on only the seals that are under an accepted root.
type rootGuard struct {
	runner worker.Runner
	remote *worker.Remote // the same runner, if there is a Redis
	store  *store.Store
	log    *slog.Logger
	roots  atomic.Pointer[worker.Roots]

	refreshing sync.Mutex
	excluded   bool // this process's own workers, as last logged
}

func newRootGuard(backend backend, record *store.Store, log *slog.Logger) *rootGuard {
	g := &rootGuard{runner: backend.runner, remote: backend.remote, store: record, log: log}
	g.roots.Store(&worker.Roots{})
	return g
}

// Run checks the result, since a root may be retired, or a worker reloaded, while a job runs.
func (g *rootGuard) Run(ctx context.Context, job worker.Job) (worker.Result, error) {
	result, err := g.runner.Run(ctx, job)
	if err == nil {
		err = g.roots.Load().Check(result.Root)
	}
	if err != nil {
		return worker.Result{}, err
	}
	return result, nil
}

func (g *rootGuard) Fleet() worker.Fleet {
	fleet := g.runner.Fleet()
	if g.remote == nil && g.roots.Load().CheckFleet(fleet) != nil {
		return worker.Fleet{TSAFailures: fleet.TSAFailures}
	}
	return fleet
}

// start takes the roots of the front's own workers, if it has any.
func (g *rootGuard) start(ctx context.Context, own worker.Runner) error {
	if own != nil {
		for _, seal := range own.Fleet().Seals {
			if err := g.addOwn(ctx, seal.Root); err != nil {
				return err
			}
		}
	}
	return g.refresh(ctx)
}

// addOwn accepts the root of the front's own identity, unless the record knows it or its issuer, perhaps as retired.
func (g *rootGuard) addOwn(ctx context.Context, root []byte) error {
	roots, err := g.read(ctx)
	if known := (worker.Roots{Accepted: slices.Concat(roots.Accepted, roots.Retired)}); err != nil || known.Check(root) == nil {
		return err
	}
	return g.store.AddRoot(ctx, root)
}

// watch keeps the roots current. While the database is unavailable they stay as they were, and nothing can be committed.
func (g *rootGuard) watch(ctx context.Context) error {
	for backoff.Sleep(ctx, rootsInterval) == nil {
		reading, cancel := context.WithTimeout(ctx, 4*rootsInterval)
		_ = g.refresh(reading)
		cancel()
	}
	return nil
}

func (g *rootGuard) refresh(ctx context.Context) error {
	g.refreshing.Lock()
	defer g.refreshing.Unlock()
	roots, err := g.read(ctx)
	if err == nil && roots.Empty() && g.remote != nil {
		if first := g.remote.FirstRoot(); first != nil {
			if err = g.store.AddFirstRoot(ctx, first); err == nil {
				roots, err = g.read(ctx)
			}
		}
	}
	if err != nil {
		return err
	}
	g.roots.Store(&roots)
	if g.remote != nil {
		g.remote.SetRoots(roots)
		return nil
	}
	reason := roots.CheckFleet(g.runner.Fleet())
	if reason != nil && !g.excluded {
		g.log.Warn("this front's workers get no jobs", "reason", reason)
	}
	g.excluded = reason != nil
	return nil
}

func (g *rootGuard) read(ctx context.Context) (roots worker.Roots, err error) {
	all, err := g.store.AllRoots(ctx)
	for _, root := range all {
		if root.Status == store.RootAccepted {
			roots.Accepted = append(roots.Accepted, root.Certificate)
		} else {
			roots.Retired = append(roots.Retired, root.Certificate)
		}
	}
	return roots, err
}

// AcceptOwnRoot records the root of an identity that the front has reloaded, or says why it cannot be used yet.
func (s *Service) AcceptOwnRoot(ctx context.Context, root []byte) error {
	if err := s.roots.addOwn(ctx, root); err != nil {
		return err
	}
	if err := s.roots.refresh(ctx); err != nil {
		return err
	}
	return s.roots.roots.Load().Check(root)
}
