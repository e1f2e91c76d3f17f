// Package issuer is the life of an evidence call, which call.go tells from top to bottom. It knows no HTTP and no SQL.
package issuer

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"math"
	"sync"
	"time"

	"vidimus/admission"
	"vidimus/quota"
	"vidimus/worker"
)

// What a zero setting in Config means.
const (
	DefaultKeyLife   = 30 * 24 * time.Hour
	DefaultWait      = 30 * time.Second
	DefaultCacheLife = time.Hour // except that a zero CacheLife turns the cache off
)

// Config is what an Issuer works with. Store, Runner, Counters and Log are required.
type Config struct {
	Store    Store
	Runner   worker.Runner
	Counters quota.Counters
	Log      *slog.Logger
	Now      func() time.Time
	Observe  func(Stage, time.Duration)

	PublicURL          string
	KeyLife, CacheLife time.Duration
	Wait               time.Duration // how long a call waits for its result
	Caps               admission.Caps
	ExpiryTick         time.Duration // how often to look for evidence that is due

	// SoleFront says that no other front can share the store, so all unfinished calls are this one's.
	SoleFront bool
	// InProcess says that a document which crashes its worker takes this front with it.
	InProcess bool
	// Remote says that jobs cross Redis, so a parsed document is of no use to them.
	Remote bool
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
	config     Config
	frontID    string
	tickets    *admission.Tickets
	keyLocks   *admission.Pool
	backlog    *admission.Backlog
	scheduler  *admission.Scheduler // of the workers
	quarantine *admission.Pool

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
	config.KeyLife = cmp.Or(config.KeyLife, DefaultKeyLife)
	config.Wait = cmp.Or(config.Wait, DefaultWait)

	i := &Issuer{
		config:     config,
		frontID:    rand.Text(),
		tickets:    admission.NewTickets(),
		keyLocks:   admission.NewPool(admission.Limits{Client: 1, Total: math.MaxInt64}), // each key is a client of its own
		backlog:    admission.NewBacklog(cmp.Or(config.Caps, admission.DefaultCaps())),
		scheduler:  admission.NewScheduler(0, maxCallSlots),
		quarantine: admission.NewPool(admission.Limits{Client: 1, Total: 1}),
	}
	i.life, i.stop = context.WithCancel(context.Background())
	if !config.SoleFront {
		watch := &frontWatch{Issuer: i}
		i.every(leaseTick, "renew the leases", watch.beat)
	}
	i.every(leaseTick, "take over calls", i.takeOver)
	i.every(capacityTick, "count the workers", func(context.Context) error {
		i.scheduler.SetCapacity(i.Fleet().Capacity)
		return nil
	})
	i.every(sweepTick, "remove expired keys and tokens", func(ctx context.Context) error {
		return config.Store.Sweep(ctx, config.Now())
	})
	i.every(cmp.Or(config.ExpiryTick, sweepTick), "erase the evidence that is due", (&expiry{Issuer: i}).sweep)
	return i
}

const (
	// Half of a core's, so that one long call is drawn while another is stored.
	maxCallSlots = worker.JobsPerCore / 2

	leaseTick    = time.Second
	capacityTick = 100 * time.Millisecond
	sweepTick    = 15 * time.Second
)

// every runs a background job now and then at each interval, and logs a run of failures once.
func (i *Issuer) every(interval time.Duration, name string, job func(context.Context) error) {
	i.running.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for failing := false; ; {
			err := job(i.life)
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
	case <-i.backlog.Drain():
	case <-ctx.Done():
	}
	i.stop()
	i.running.Wait()
	<-i.backlog.Drain()
	return i.config.Store.Leave(context.WithoutCancel(ctx), i.frontID)
}

// Ready says why no client's call could be accepted now, if that is so.
func (i *Issuer) Ready() error {
	if i.Fleet().Capacity == 0 {
		return ErrNoWorker
	}
	return databaseError(i.config.Store.Writable())
}

// Overloaded reports that a call with this token would be refused, without asking the store.
func (i *Issuer) Overloaded(token string) bool { return i.tickets.Overloaded(token) }

// Ticket admits a client's request that is no evidence call, but whose body takes memory and a core as theirs do.
func (i *Issuer) Ticket(clientID, token string) (*admission.Ticket, error) {
	return i.tickets.Take(clientID, token)
}

// Backlog is the unfinished work of all fronts.
func (i *Issuer) Backlog() admission.Load {
	own, others := i.backlog.Load()
	return own.Plus(others)
}

// Fleet describes the workers that are alive.
func (i *Issuer) Fleet() worker.Fleet { return i.config.Runner.Fleet() }

func (i *Issuer) observe(stage Stage, since time.Time) { i.config.Observe(stage, time.Since(since)) }
