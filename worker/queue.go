package worker

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

// Each worker has an asynq queue of its own. A task's id names a mailbox, and its payload the front.
const (
	queuePrefix = "vidimus-worker-"
	taskType    = "seal"

	// asynq polls an empty queue, after half to one and a half times this.
	queuePollInterval = 5 * time.Millisecond
	// The fronts limit the jobs in flight; a worker takes all that it is sent.
	queueConcurrency = 1 << 16
	// drainTimeout is how long a stopping worker may take over the jobs that it holds.
	drainTimeout = time.Minute
)

var queueName = regexp.MustCompile(queuePrefix + `(\w+)`)

func (e *endpoint) newQueueServer() *asynq.Server {
	return asynq.NewServerFromRedisClient(e.client, asynq.Config{
		Queues: map[string]int{queuePrefix + e.id: 1}, Concurrency: queueConcurrency, TaskCheckInterval: queuePollInterval,
		ShutdownTimeout: drainTimeout, Logger: queueLog{e.log}, LogLevel: asynq.WarnLevel,
	})
}

// removeDeadQueues deletes every key that names the queue of a worker that has exited. asynq's DeleteQueue alone
// would refuse a queue with tasks under way, and leave its statistics for good. Each worker calls this when it starts,
// so restarts pile nothing up; what it fails to remove is left to the next.
func (e *endpoint) removeDeadQueues(ctx context.Context) {
	inspector := asynq.NewInspectorFromRedisClient(e.client)
	_ = e.forEachNode(ctx, func(ctx context.Context, node *redis.Client) error {
		keys := map[string][]string{}
		for key := range node.Scan(ctx, 0, "*"+queuePrefix+"*", 1000).Iterator().Vals(ctx) {
			if name := queueName.FindStringSubmatch(key); name != nil {
				keys[name[1]] = append(keys[name[1]], key)
			}
		}
		for worker := range keys {
			if worker != e.id && e.hasExited(ctx, worker) {
				e.client.Unlink(ctx, keys[worker]...)
				_ = inspector.DeleteQueue(queuePrefix+worker, true)
			}
		}
		return nil
	})
}

// queueLog passes asynq's messages on. They are about its own bookkeeping, on which no job's outcome depends.
type queueLog struct{ log *slog.Logger }

func (l queueLog) Debug(args ...any) { l.log.Debug("asynq", "message", fmt.Sprint(args...)) }
func (l queueLog) Info(args ...any)  { l.Debug(args...) }
func (l queueLog) Warn(args ...any)  { l.Debug(args...) }
func (l queueLog) Error(args ...any) { l.log.Warn("asynq", "message", fmt.Sprint(args...)) }
func (l queueLog) Fatal(args ...any) { l.Error(args...) }
