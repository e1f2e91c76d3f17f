package worker

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"vidimus/internal/redisconn"
)

// Remote sends jobs through Redis to each [Server] there. Any number of fronts can share those workers.
type Remote struct {
	*endpoint
	queues  *asynq.Client
	workers *roster
	fronts  fronts
	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewRemote starts listening for workers. Redis need not be up yet: until one is heard, the capacity is 0.
func NewRemote(client redis.UniversalClient, installation Installation, log *slog.Logger) *Remote {
	ctx, stop := context.WithCancel(context.Background())
	r := &Remote{
		endpoint: newEndpoint(client, log), queues: asynq.NewClientFromRedisClient(client), stop: stop,
		workers: newRoster(log),
		fronts:  fronts{heard: map[string]bool{}, joined: make(chan struct{})},
	}
	r.fronts.own = frontHeartbeat{Front: r.id, Installation: installation}
	r.running.Go(func() { r.subscribe(ctx, r, workersChannel, frontsChannel) })
	r.running.Go(func() { r.sendHeartbeats(ctx, r.sendHeartbeat) })
	return r
}

// Close stops listening. It leaves the Redis client open.
func (r *Remote) Close() {
	r.stop()
	r.running.Wait()
	r.workers.disconnect()
}

// SetRoots decides which workers get jobs. Until it is called, none that seals does.
func (r *Remote) SetRoots(roots Roots) { r.workers.setRoots(roots) }

// FirstRoot returns the root of the first worker that was heard and can seal, or nil. It is nil too until this front
// knows that the Redis, and so the worker, is not another installation's.
func (r *Remote) FirstRoot() []byte {
	select {
	case <-r.Joined():
		if r.Conflict() == nil {
			return r.workers.firstRoot()
		}
	default:
	}
	return nil
}

// Fleet implements [Runner]. It counts only the workers that get jobs.
func (r *Remote) Fleet() Fleet { return r.workers.fleet() }

// Run implements [Runner]. A job that was lost, with its worker or with Redis's data, fails within three seconds.
// When Run returns, Redis holds neither the document nor the PDF; if Redis is unavailable just then, they expire
// within fifteen seconds.
func (r *Remote) Run(ctx context.Context, job Job) (Result, error) {
	order, err := encodeOrder(job)
	if err != nil {
		return Result{}, err
	}
	worker, secret, release := r.workers.assign(job.Cost)
	if worker == nil {
		return Result{}, errors.New("no worker is ready")
	}
	defer release()
	w := &jobWatch{remote: r, worker: worker}
	m := r.openMailbox(rand.Text(), worker.id, secret, w)
	defer m.close(ctx)
	if err := m.send(ctx, order...); err != nil {
		return Result{}, fmt.Errorf("sending the job: %w", err)
	}
	answer, err := m.receive(ctx)
	if err != nil {
		return Result{}, fmt.Errorf("waiting for the job: %w", err)
	}
	w.seen()
	return decodeAnswer(answer)
}

func (r *Remote) received(channel string, payload []byte) {
	if channel == frontsChannel {
		var beat frontHeartbeat
		if json.Unmarshal(payload, &beat) == nil {
			r.receivedFront(beat)
		}
		return
	}
	var beat workerHeartbeat
	if json.Unmarshal(payload, &beat) != nil {
		return
	}
	r.workers.update(beat)
	for _, job := range beat.Holding {
		if m := r.mailbox(job); m != nil {
			m.watch.seen()
		}
	}
}

// jobWatch is how a front follows a job that it has given to a worker.
type jobWatch struct {
	remote *Remote
	worker *member
	// Jobs that are enqueued at the same moment may land in any order. Those with a number above last are behind this one.
	number, last atomic.Uint64
	arrived      atomic.Bool
	latest       uint64 // the worker's, at the previous check
	// Silence is counted in polls, not in time, so that a front which was itself paused blames nobody.
	silentPolls atomic.Int32
}

func (w *jobWatch) enqueue(ctx context.Context, m *mailbox) error {
	ctx, cancel := context.WithTimeout(ctx, redisconn.TransferTimeout)
	defer cancel()
	w.number.Store(w.worker.enqueued.Add(1))
	defer func() { w.last.Store(w.worker.enqueued.Load()) }()
	task := asynq.NewTask(taskType, []byte(w.remote.id), asynq.TaskID(m.job), asynq.Queue(queuePrefix+w.worker.id))
	if _, err := w.remote.queues.EnqueueContext(ctx, task); !errors.Is(err, asynq.ErrTaskIDConflict) {
		return err
	}
	return nil // the command was repeated after a lost reply
}

// seen notes that the worker has the job.
func (w *jobWatch) seen() {
	w.silentPolls.Store(0)
	if !w.arrived.Swap(true) {
		w.worker.latest.Store(w.number.Load())
	}
}

// check returns nil for as long as heartbeats name the job, or the queue ahead of it moves.
func (w *jobWatch) check(ctx context.Context, taken bool) error {
	if latest := w.worker.latest.Load(); latest != w.latest && latest <= w.last.Load() {
		w.latest = latest
		w.silentPolls.Store(0)
	}
	limit := heartbeatTimeout
	if !w.remote.workers.has(w.worker.id) { // it was silent already when the job was sent
		limit = heartbeatInterval
	}
	switch {
	case w.silentPolls.Add(1) < int32(limit/pollInterval):
		return nil
	case taken && w.remote.hasExited(ctx, w.worker.id):
		return fmt.Errorf("%w: worker %s died", ErrCrashed, w.worker.id)
	}
	return errLost
}
