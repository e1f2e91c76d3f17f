package worker

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/hibiken/asynq"
)

// Each worker has an asynq queue of its own. A task's id names a mailbox, and its payload the front.
const (
	queuePrefix = "vidimus-worker-"
	taskType    = "seal"

	// asynq polls an empty queue, after half to one and a half times this.
	queuePollInterval = 5 * time.Millisecond
	// The fronts limit the jobs in flight; a worker takes all that it is sent.
	queueConcurrency = 1 << 16
)

func (e *endpoint) newQueueServer() *asynq.Server {
	return asynq.NewServerFromRedisClient(e.client, asynq.Config{
		Queues: map[string]int{queuePrefix + e.id: 1}, Concurrency: queueConcurrency, TaskCheckInterval: queuePollInterval,
		Logger: queueLog{e.log}, LogLevel: asynq.WarnLevel,
	})
}

// removeDeadQueues deletes the queues of workers that have exited. Each worker calls it when it starts.
func (e *endpoint) removeDeadQueues(ctx context.Context) {
	inspector := asynq.NewInspectorFromRedisClient(e.client)
	queues, _ := inspector.Queues() // what is not removed now is left to the next worker
	for _, queue := range queues {
		if worker, ours := strings.CutPrefix(queue, queuePrefix); ours && worker != e.id && e.hasExited(ctx, worker) {
			_ = inspector.DeleteQueue(queue, true)
		}
	}
}

// queueLog passes asynq's messages on. They are about its own bookkeeping, on which no job's outcome depends.
type queueLog struct{ log *slog.Logger }

func (l queueLog) Debug(args ...any) { l.log.Debug("asynq", "message", fmt.Sprint(args...)) }
func (l queueLog) Info(args ...any)  { l.Debug(args...) }
func (l queueLog) Warn(args ...any)  { l.Debug(args...) }
func (l queueLog) Error(args ...any) { l.log.Warn("asynq", "message", fmt.Sprint(args...)) }
func (l queueLog) Fatal(args ...any) { l.Error(args...) }
