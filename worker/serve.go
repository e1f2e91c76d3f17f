package worker

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

const (
	// drainTimeout is how long a stopping worker may take over the jobs that it holds.
	drainTimeout = time.Minute
	// maxHeld is asynq's fixed limit; the runner's capacity is the one that normally applies.
	maxHeld = 1 << 14
)

// server is one worker.
type server struct {
	client   redis.UniversalClient
	runner   Runner
	log      *slog.Logger
	channels channels
	id       string
	beat     chan struct{} // asks for a heartbeat now
	taken    chan struct{} // a job has begun
	freed    chan struct{} // a job has ended

	mu      sync.Mutex
	holding map[string]struct{}
}

// Serve runs the jobs of every [Remote] on this Redis, and outlasts any outage of it.
// When ctx ends it takes no more jobs, finishes those that it holds, and returns.
func Serve(ctx context.Context, client redis.UniversalClient, runner Runner, log *slog.Logger) error {
	id := rand.Text()[:12]
	s := &server{
		client: client, runner: runner, log: log.With("worker", id), channels: channelsOf(client), id: id,
		beat: make(chan struct{}, 1), taken: make(chan struct{}, 1), freed: make(chan struct{}, 1),
		holding: map[string]struct{}{},
	}
	queue := asynq.NewServerFromRedisClient(&intake{UniversalClient: client, server: s, serving: ctx}, asynq.Config{
		Queues:            map[string]int{queueName: 1},
		Concurrency:       maxHeld,
		TaskCheckInterval: time.Millisecond, // see intake
		ShutdownTimeout:   drainTimeout,
		Logger:            queueLog{s.log},
		LogLevel:          asynq.WarnLevel,
	})
	if err := queue.Start(asynq.HandlerFunc(s.handle)); err != nil {
		return err
	}
	alive, leave := context.WithCancel(context.WithoutCancel(ctx))
	var presence sync.WaitGroup
	presence.Go(func() { s.listen(alive) })
	presence.Go(func() { s.announce(alive, ctx) })

	<-ctx.Done()
	s.log.Info("worker draining", "jobs", len(s.held()))
	nudge(s.beat)
	s.drain(queue)
	leave()
	presence.Wait()
	s.log.Info("worker stopped")
	return nil
}

// drain stops waiting for asynq once no job is held: its own farewell would wait minutes for a silent Redis.
func (s *server) drain(queue *asynq.Server) {
	stopped := make(chan struct{})
	go func() {
		queue.Shutdown()
		close(stopped)
	}()
	for {
		select {
		case <-stopped:
			return
		case <-time.After(patience):
			if len(s.held()) == 0 {
				return
			}
		}
	}
}

func (s *server) hold(attempt string) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holding[attempt] = struct{}{}
	nudge(s.taken)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.holding, attempt)
		nudge(s.freed)
	}
}

func (s *server) held() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.holding))
}

func (s *server) hasRoom() bool {
	capacity := s.runner.Fleet().Capacity
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.holding) < capacity
}
