package worker

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"vidimus/admission"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

// DrainTimeout is how long a stopping worker may take over the jobs that it holds.
const DrainTimeout = time.Minute

var errNoFront = errors.New("no front has said yet which roots it accepts")

// workerHeartbeat is what a worker tells the fronts about itself.
type workerHeartbeat struct {
	Worker  string
	Secret  string // from which the keys of its mailboxes are derived
	Fleet   Fleet
	Holding []string // mailboxes
}

// Server is a worker that runs the jobs of every [Remote] on its Redis.
type Server struct {
	*endpoint
	runner   Runner
	secret   string
	draining atomic.Bool
	front    atomic.Pointer[frontHeartbeat] // the last that was heard
	outage   atomic.Pointer[error]          // why Redis is out of reach, if it is

	excluded map[string]string // what has been logged of each front, on the subscription's goroutine
}

// NewServer takes the client over: [Server.Serve] closes it once asynq has stopped, which would panic on a closed one.
func NewServer(client redis.UniversalClient, runner Runner, log *slog.Logger) *Server {
	s := &Server{endpoint: newEndpoint(client, log), runner: runner, secret: rand.Text(), excluded: map[string]string{}}
	s.log = log.With("worker", s.id)
	return s
}

// Serve outlasts any outage of Redis. When ctx ends it asks for no more jobs, finishes those that it has, and returns.
func (s *Server) Serve(ctx context.Context) error {
	// Jobs and heartbeats go on while the worker drains, since the fronts must hear that its jobs are still held.
	alive, exit := context.WithCancel(context.WithoutCancel(ctx))
	defer exit()
	// With every core drawing, jobs would wait in asynq, where clients take no turns.
	defer admission.AddThread()()
	queue := s.newQueueServer()
	err := queue.Start(asynq.HandlerFunc(func(ctx context.Context, task *asynq.Task) error {
		id, _ := asynq.GetTaskID(ctx)
		go s.handle(alive, s.openMailbox(id, string(task.Payload()), s.secret, nil))
		return nil
	}))
	if err != nil {
		return err
	}
	go s.subscribe(alive, s, frontsChannel)
	go s.sendHeartbeats(alive, s.sendHeartbeat)
	go s.removeDeadQueues(ctx)

	<-ctx.Done()
	s.log.Info("worker draining", "jobs", len(s.holding()))
	s.draining.Store(true)
	s.sendHeartbeat(alive)
	time.Sleep(reconnectDelay) // for the jobs that were sent before the fronts heard; any later one is sent again
	stopped := make(chan struct{})
	go func() {
		queue.Shutdown()
		close(stopped)
		<-alive.Done()
		s.client.Close()
	}()
	select {
	case <-stopped:
	case <-time.After(heartbeatTimeout): // asynq would wait minutes for a silent Redis
	}
	for deadline := time.Now().Add(DrainTimeout); len(s.holding()) > 0 && time.Now().Before(deadline); {
		time.Sleep(reconnectDelay)
	}
	s.log.Info("worker stopped")
	return nil
}

// handle runs a job whose task has ended already. asynq has no more to do for it, since the front notices a job that
// nobody holds, and it would never delete a dead worker's queue while that had a task under way.
func (s *Server) handle(ctx context.Context, m *mailbox) {
	defer m.close(ctx)
	m.announced.Store(m.step)                                         // by the task itself
	if err := s.run(ctx, m); err != nil && !errors.Is(err, errLost) { // as when the front has given up
		s.log.Warn("job dropped", "mailbox", m.job, "error", err)
	}
}

func (s *Server) run(ctx context.Context, m *mailbox) error {
	order, err := m.receive(ctx)
	if err != nil {
		return err
	}
	job, err := decodeOrder(order)
	if err != nil {
		return err
	}
	result, failure := s.runner.Run(ctx, job)
	if failure != nil {
		s.log.Warn("job failed", "request_id", job.RequestID, "evidence", job.ID, "error", failure)
	} else if !job.Preview {
		s.log.Info("job sealed", "request_id", job.RequestID, "evidence", job.ID,
			"pages", result.Pages, "size", len(result.PDF), "render", result.RenderTime, "sign", result.SignTime)
	}
	answer, err := encodeAnswer(result, failure)
	if err != nil {
		return err
	}
	return m.send(ctx, answer...)
}

func (s *Server) holding() (jobs []string) {
	for job := range s.mailboxes.Range {
		jobs = append(jobs, job.(string))
	}
	return jobs
}

func (s *Server) sendHeartbeat(ctx context.Context) {
	beat := workerHeartbeat{Worker: s.id, Secret: s.secret, Fleet: s.runner.Fleet(), Holding: s.holding()}
	if s.draining.Load() {
		beat.Fleet.Capacity, beat.Fleet.Seals = 0, nil
	}
	message, err := json.Marshal(beat)
	if err != nil {
		s.log.Error("cannot encode a heartbeat", "error", err)
		return
	}
	s.publish(ctx, workersChannel, message)
}

func (s *Server) connected(context.Context) {
	s.outage.Store(nil)
	s.log.Info("worker connected")
	notify(s.beatNow)
}

func (s *Server) disconnected(err error) {
	if s.outage.Swap(&err) == nil {
		s.log.Warn("Redis is unavailable", "error", err)
	}
}

func (s *Server) received(_ string, payload []byte) {
	var beat frontHeartbeat
	if json.Unmarshal(payload, &beat) != nil {
		return
	}
	if beat.RollCall {
		notify(s.beatNow)
	}
	s.front.Store(&beat)
	if reason := beat.Excluded[s.id]; reason == "" {
		delete(s.excluded, beat.Front)
	} else if reason != s.excluded[beat.Front] {
		s.excluded[beat.Front] = reason
		s.log.Warn("this worker gets no jobs", "reason", reason)
	}
}

// CheckRoot says why the fronts would refuse seals under that root, if they would.
func (s *Server) CheckRoot(_ context.Context, root []byte) error {
	if front := s.front.Load(); front != nil {
		return front.Roots.Check(root)
	}
	return errNoFront
}
