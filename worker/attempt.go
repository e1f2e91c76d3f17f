package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"vidimus/internal/redisconn"
)

const (
	// checkInterval is how often a front looks at a job that has not been answered.
	checkInterval = 250 * time.Millisecond
	patientChecks = int(patience / checkInterval)
)

var errLost = errors.New("the job was lost on its way")

// attempt is the front's side of one job's trip through Redis.
type attempt struct {
	remote   *Remote
	id       string
	answered chan struct{} // a worker has announced its answer
	held     chan struct{} // a heartbeat has named this attempt
	waits    int           // how many checks have found the task queued
}

func (a *attempt) run(ctx context.Context, job Job) (Result, error) {
	message, err := encodeOrder(order{Attempt: a.id, ReplyTo: a.remote.channels.front(a.remote.id), Job: job})
	if err != nil {
		return Result{}, err
	}
	digest := sha256.Sum256(message)
	if err = a.send(ctx, message); err == nil {
		err = a.await(ctx)
	}
	if err == nil {
		message, err = a.collect(ctx)
	}
	if err != nil {
		a.withdraw(ctx)
		return Result{}, err
	}
	return decodeAnswer(digest, message)
}

func (a *attempt) send(ctx context.Context, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, redisconn.TransferTimeout)
	defer cancel()
	if err := a.remote.client.Set(ctx, slotKey(a.id), message, slotTTL).Err(); err != nil {
		return fmt.Errorf("sending the job: %w", err)
	}
	// asynq retries only the task of a dead worker, minutes later. Its slot is gone by then, so the next worker
	// just clears it away; without retries it would be archived for months.
	task := asynq.NewTask(taskType, nil, asynq.TaskID(a.id), asynq.Queue(queueName))
	if _, err := a.remote.queue.EnqueueContext(ctx, task); err != nil && !errors.Is(err, asynq.ErrTaskIDConflict) {
		return fmt.Errorf("queueing the job: %w", err)
	}
	return nil
}

// await returns nil once the slot holds an answer. It waits for as long as the job is either queued for living
// workers or named in a heartbeat. Silence is counted in checks, not in time, so that a front which was itself
// paused blames nobody.
func (a *attempt) await(ctx context.Context) error {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	silences, redisFailed := 0, false
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-a.answered:
			return nil
		case <-a.held:
			silences, redisFailed = 0, false
			continue
		case <-ticker.C:
		}
		silences++
		switch slot, queued, err := a.check(ctx); {
		case err != nil && redisFailed:
			return fmt.Errorf("waiting for the job: %w", err)
		case err != nil:
			redisFailed = true
		case slot == "":
			return errLost
		case slot[0] == stageAnswered: // the announcement was lost in a reconnect
			return nil
		case queued && a.remote.Fleet().Capacity > 0:
			silences, redisFailed = 0, false
		case silences < patientChecks:
		case slot[0] == stageClaimed && !redisFailed && a.died(ctx, slot[1:]):
			return fmt.Errorf("%w: worker %s died", ErrCrashed, slot[1:])
		default:
			return errLost
		}
	}
}

// check renews the slot and returns its beginning, and whether the task still waits in the queue.
func (a *attempt) check(ctx context.Context) (slot string, queued bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	pipe := a.remote.client.Pipeline()
	pipe.Expire(ctx, slotKey(a.id), slotTTL)
	head := pipe.GetRange(ctx, slotKey(a.id), 0, 255)
	// Redis may evict the queue and keep the task. Searching the queue is slow, so it is done only now and then.
	var place *redis.IntCmd
	if a.waits%patientChecks == patientChecks-1 {
		place = pipe.LPos(ctx, pendingKey, a.id, redis.LPosArgs{})
	}
	state := pipe.HGet(ctx, taskKeyPrefix+a.id, "state")
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return "", false, err
	}
	queued = state.Val() == asynq.TaskStatePending.String() && (place == nil || place.Err() == nil)
	if queued {
		a.waits++
	}
	return head.Val(), queued, nil
}

// died tells a dead worker from one that is paused or starved: only the dead one's connections have been closed.
func (a *attempt) died(ctx context.Context, worker string) bool {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	n, err := subscribers(ctx, a.remote.client, a.remote.channels.worker(worker))
	return err == nil && n == 0
}

func (a *attempt) collect(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.TransferTimeout)
	defer cancel()
	message, err := a.remote.client.GetDel(ctx, slotKey(a.id)).Bytes()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, fmt.Errorf("fetching the result: %w", err)
	}
	// A task that was queued twice, after a lost reply, may have put a second claim in the answer's place.
	if len(message) == 0 || message[0] != stageAnswered {
		return nil, errLost
	}
	return message, nil
}

func (a *attempt) withdraw(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisconn.Timeout)
	defer cancel()
	a.remote.client.Del(ctx, slotKey(a.id)) // failing that, it expires
}
