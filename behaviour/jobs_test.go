package behaviour

import (
	"context"
	"sync"
	"sync/atomic"

	"vidimus/worker"
)

// jobs stands in front of the real workers, so that a test can count, hold or fail a client's jobs.
type jobs struct {
	noWorker atomic.Bool
	renewed  atomic.Bool // the workers claim another certificate

	mu       sync.Mutex
	byClient map[string]*clientJobs
}

type clientJobs struct {
	started   atomic.Int32
	failing   atomic.Bool
	failOnly  atomic.Int32 // the job, counted from 1, that fails
	held      sync.RWMutex
	requestID atomic.Value // of the latest
}

func (j *jobs) of(client string) *clientJobs {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.byClient[client] == nil {
		j.byClient[client] = &clientJobs{}
	}
	return j.byClient[client]
}

func (j *jobs) wrap(runner worker.Runner) worker.Runner { return steered{runner, j} }

type steered struct {
	worker.Runner
	jobs *jobs
}

func (s steered) Run(ctx context.Context, job worker.Job) (worker.Result, error) {
	own := s.jobs.of(job.Client)
	number := own.started.Add(1)
	own.requestID.Store(job.RequestID)
	own.held.RLock()
	failing := own.failing.Load() || own.failOnly.Load() == number
	own.held.RUnlock()
	if failing {
		return worker.Result{}, worker.ErrUnfit
	}
	return s.Runner.Run(ctx, job)
}

func (s steered) Fleet() worker.Fleet {
	fleet := s.Runner.Fleet()
	if s.jobs.noWorker.Load() {
		return worker.Fleet{}
	}
	if s.jobs.renewed.Load() {
		fleet.Seals = []worker.Seal{{Certificate: "renewed", Level: fleet.Seals[0].Level, Root: fleet.Seals[0].Root}}
	}
	return fleet
}

func (c *caller) jobs() *clientJobs { return c.w.jobs.of(c.Name) }

// hold keeps the client's jobs from finishing until it is released, or the test ends.
func (c *caller) hold() (release func()) {
	c.jobs().held.Lock()
	release = sync.OnceFunc(c.jobs().held.Unlock)
	c.t.Cleanup(release)
	return release
}
