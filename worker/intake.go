package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// intake is the Redis client that a worker gives to asynq. Left alone, asynq polls, so that an idle worker is either
// slow to start a job or busy asking for one; and it takes a fixed number of jobs, even when none can be sealed.
// intake steps into its dequeue script, to wait for room and then for a task.
type intake struct {
	redis.UniversalClient
	server   *server
	serving  context.Context
	dequeued bool // the last call returned a task; asynq dequeues on one goroutine
}

func (in *intake) EvalSha(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	run := func() *redis.Cmd { return in.UniversalClient.EvalSha(ctx, script, keys, args...) }
	if !isDequeue(keys) {
		return run()
	}
	if in.dequeued { // that task takes up room only once its handler has started
		awaitNudge(in.server.taken)
		in.dequeued = false
	}
	if !in.open() {
		if awaitNudge(in.server.freed); !in.open() {
			return redis.NewCmdResult(nil, redis.Nil)
		}
	}
	reply := run()
	if errors.Is(reply.Err(), redis.Nil) && in.awaitTask() && in.open() {
		reply = run()
	}
	switch err := reply.Err(); {
	case err == nil:
		in.dequeued = true
	case !errors.Is(err, redis.Nil) && !redis.HasErrorPrefix(err, "NOSCRIPT"):
		pause(in.serving, retryPause) // asynq would try again at once
	}
	return reply
}

// Eval is what go-redis falls back on while Redis does not know the script.
func (in *intake) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	reply := in.UniversalClient.Eval(ctx, script, keys, args...)
	if isDequeue(keys) {
		in.dequeued = reply.Err() == nil
	}
	return reply
}

// Subscribe denies asynq its channel for cancelling tasks, which nothing here uses. Its listener would panic
// if the client were closed before it had stopped, as happens when a worker leaves while Redis is silent.
func (in *intake) Subscribe(ctx context.Context, _ ...string) *redis.PubSub {
	denied := in.UniversalClient.Subscribe(ctx)
	_ = denied.Close() // it has no connection yet
	return denied
}

func isDequeue(keys []string) bool { return len(keys) > 0 && keys[0] == pendingKey }

func (in *intake) open() bool { return in.serving.Err() == nil && in.server.hasRoom() }

// awaitTask waits up to a second for the queue to hold a task. Moving a list's last item to its end changes nothing.
func (in *intake) awaitTask() bool {
	arrived := make(chan error, 1)
	go func() { arrived <- in.BLMove(in.serving, pendingKey, pendingKey, "RIGHT", "RIGHT", time.Second).Err() }()
	select {
	case err := <-arrived:
		return err == nil
	case <-in.serving.Done(): // go-redis does not interrupt a read
		return false
	}
}

func awaitNudge(c <-chan struct{}) {
	select {
	case <-c:
	case <-time.After(retryPause):
	}
}

// queueLog passes asynq's messages on. They are about its own bookkeeping, on which no job's outcome depends.
type queueLog struct{ log *slog.Logger }

func (l queueLog) Debug(args ...any) { l.log.Debug("asynq", "message", fmt.Sprint(args...)) }
func (l queueLog) Info(args ...any)  { l.Debug(args...) }
func (l queueLog) Warn(args ...any)  { l.Debug(args...) }
func (l queueLog) Fatal(args ...any) { l.Error(args...) }

func (l queueLog) Error(args ...any) {
	if message := fmt.Sprint(args...); !strings.HasPrefix(message, "cannot subscribe to cancelation") { // see intake.Subscribe
		l.log.Warn("asynq", "message", message)
	}
}
