package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
)

// intake is the Redis client that a worker gives to asynq. Left alone, asynq polls, so that an idle worker is either
// slow to start a job or busy asking for one; and it takes a fixed number of jobs, even when none can be sealed.
// intake steps into its dequeue script, to wait for room and then for a task.
type intake struct {
	redis.UniversalClient
	server  *server
	serving context.Context
}

func (in *intake) EvalSha(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	run := func() *redis.Cmd { return in.UniversalClient.EvalSha(ctx, script, keys, args...) }
	if len(keys) == 0 || keys[0] != pendingKey {
		return run()
	}
	if !in.server.hasRoom() || in.serving.Err() != nil {
		select {
		case <-in.server.freed:
		case <-time.After(retryPause):
		}
		if !in.server.hasRoom() || in.serving.Err() != nil {
			return redis.NewCmdResult(nil, redis.Nil)
		}
	}
	reply := run()
	if errors.Is(reply.Err(), redis.Nil) && in.awaitTask() && in.server.hasRoom() {
		reply = run()
	}
	if err := reply.Err(); err != nil && !errors.Is(err, redis.Nil) && !redis.HasErrorPrefix(err, "NOSCRIPT") {
		pause(in.serving, retryPause) // asynq would try again at once
	}
	return reply
}

// awaitTask waits up to a second for the queue to hold a task. Moving a list's last item to its end changes nothing.
func (in *intake) awaitTask() bool {
	arrived := make(chan error, 1)
	go func() { arrived <- in.BLMove(in.serving, pendingKey, pendingKey, "RIGHT", "RIGHT", time.Second).Err() }()
	select {
	case err := <-arrived:
		return err == nil && in.serving.Err() == nil
	case <-in.serving.Done(): // go-redis does not interrupt a read
		return false
	}
}

// queueLog passes asynq's messages on. They are about its own bookkeeping, on which no job's outcome depends.
type queueLog struct{ log *slog.Logger }

func (l queueLog) Debug(args ...any) { l.log.Debug("asynq", "message", fmt.Sprint(args...)) }
func (l queueLog) Info(args ...any)  { l.Debug(args...) }
func (l queueLog) Warn(args ...any)  { l.Debug(args...) }
func (l queueLog) Error(args ...any) { l.log.Warn("asynq", "message", fmt.Sprint(args...)) }
func (l queueLog) Fatal(args ...any) { l.Error(args...) }
