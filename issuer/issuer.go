// Package issuer is the life of an evidence call: it spends the counters, binds the key, gives the documents
// to workers with clients taking turns, retries, and commits. It knows no HTTP and no SQL.
package issuer

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"vidimus/internal/share"
	"vidimus/quota"
	"vidimus/worker"
)

// What a zero setting in Config means.
const (
	DefaultKeyLife   = 30 * 24 * time.Hour
	DefaultWait      = 30 * time.Second
	DefaultCacheLife = time.Hour // except that a zero CacheLife turns the cache off
)

// Config is what an Issuer works with. Record, Runner, Counters and Log are required.
type Config struct {
	Record Record
	Runner worker.Runner
	// Counters admit new work. Lenient counts all other outcomes, and should go on while Counters is away.
	Counters, Lenient quota.Counters
	Log               *slog.Logger
	Now               func() time.Time
	Observe           func(Stage, time.Duration)

	PublicURL          string
	KeyLife, CacheLife time.Duration
	Wait               time.Duration // how long a call waits for its result
	Caps               Caps

	// SoleFront says that no other front can share the record, so all unfinished calls are this one's.
	SoleFront bool
	// InProcess says that a document which crashes its worker takes this front with it.
	InProcess bool
}

// Stage is a part of a call whose duration is observed.
type Stage string

// The stages, in order. Queue is the wait for a turn and the way to a worker and back.
const (
	StageParse  Stage = "parse"
	StageAccept Stage = "accept"
	StageQueue  Stage = "queue"
	StageRender Stage = "render"
	StageSign   Stage = "sign"
	StageCommit Stage = "commit"
)

// Issuer is one front's share of the work. It is safe for concurrent use.
type Issuer struct {
	config    Config
	frontID   string
	gates     gates
	callers   *callers
	parsers   share.Each // of cores
	backlog   *backlog
	turns     *turns
	workspace *workspace
	// Work that shared two crashes runs one at a time, so that the third finds the culprit alone.
	suspectCall, suspectJob *semaphore.Weighted

	life    context.Context // outlasts any caller, and ends at Close
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start returns an Issuer that is already taking over unfinished calls.
func Start(config Config) *Issuer {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Observe == nil {
		config.Observe = func(Stage, time.Duration) {}
	}
	if config.Lenient == nil {
		config.Lenient = config.Counters
	}
	config.KeyLife = cmp.Or(config.KeyLife, DefaultKeyLife)
	config.Wait = cmp.Or(config.Wait, DefaultWait)

	capacity := func() int { return config.Runner.Fleet().Capacity }
	i := &Issuer{
		config:      config,
		frontID:     rand.Text(),
		suspectCall: semaphore.NewWeighted(1),
		suspectJob:  semaphore.NewWeighted(1),
		workspace:   newWorkspace(),
		callers:     newCallers(capacity),
		parsers:     share.Each{Allowance: int64(max(1, runtime.GOMAXPROCS(0)/2))},
		backlog:     newBacklog(cmp.Or(config.Caps, DefaultCaps())),
		turns:       newTurns(capacity),
	}
	i.life, i.stop = context.WithCancel(context.Background())
	if !config.SoleFront {
		watch := &frontWatch{Issuer: i}
		i.every(leaseTick, "renew the leases", watch.beat)
	}
	i.every(leaseTick, "take over calls", i.takeOver)
	i.every(capacityTick, "share out the workers", func(context.Context) error { i.turns.deal(); return nil })
	i.every(sweepTick, "remove expired keys and tokens", func(ctx context.Context) error {
		return config.Record.Sweep(ctx, config.Now())
	})
	return i
}

const (
	leaseTick    = time.Second
	capacityTick = 100 * time.Millisecond
	sweepTick    = 15 * time.Second
)

// every runs a chore now and then at each interval, and logs a run of failures once.
func (i *Issuer) every(interval time.Duration, name string, chore func(context.Context) error) {
	i.running.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for failing := false; ; {
			err := chore(i.life)
			if err != nil && !failing && i.life.Err() == nil {
				i.config.Log.Warn("cannot "+name+"; will keep trying", "error", err)
			}
			failing = err != nil
			select {
			case <-ticker.C:
			case <-i.life.Done():
				return
			}
		}
	})
}

// Close accepts no more work, and finishes what it holds until ctx ends. The rest stays in the record for the next front.
func (i *Issuer) Close(ctx context.Context) error {
	select {
	case <-i.backlog.drain():
	case <-ctx.Done():
	}
	i.stop()
	i.running.Wait()
	<-i.backlog.drain()
	return i.config.Record.Leave(context.WithoutCancel(ctx), i.frontID)
}

// Ready says why no client's call could be accepted now, if that is so.
func (i *Issuer) Ready() error {
	if i.Fleet().Capacity == 0 {
		return ErrNoWorker
	}
	return i.backlog.writable()
}

// Fleet describes the workers that are alive.
func (i *Issuer) Fleet() worker.Fleet { return i.config.Runner.Fleet() }

func (i *Issuer) observe(stage Stage, since time.Time) { i.config.Observe(stage, time.Since(since)) }
