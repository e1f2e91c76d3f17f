package quota

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"vidimus/internal/redisconn"
)

//go:embed count.lua
var countSource string

var countScript = redis.NewScript(countSource)

// The script's actions.
const (
	actionPeek   = "peek"
	actionSpend  = "spend"
	actionRefund = "refund"
	actionUndo   = "undo"
)

// Redis keeps the counts of [Shared] that all fronts have in common. Windows follow Redis's clock, whatever the fronts' say.
type Redis struct {
	client redis.UniversalClient
	skew   atomic.Int64 // milliseconds by which Redis's clock was last seen to be ahead of ours
}

// NewRedis returns counts whose calls fail when Redis takes longer than [redisconn.Timeout].
func NewRedis(client redis.UniversalClient) *Redis { return &Redis{client: client} }

func (r *Redis) refund(ctx context.Context, subject string, window int64, demands []Demand) error {
	_, _, err := r.count(ctx, actionRefund, subject, window, demands)
	return err
}

// now estimates Redis's clock.
func (r *Redis) now() time.Time {
	return time.Now().Add(time.Duration(r.skew.Load()) * time.Millisecond)
}

// count returns Redis's time, and what each counter had used before the action.
func (r *Redis) count(ctx context.Context, action, subject string, window int64, demands []Demand) (time.Time, []int, error) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	deadline, _ := ctx.Deadline()

	counts := countsKey(subject)
	keys := []string{counts, counts + ":" + rand.Text()}
	args := append(make([]any, 0, 3+3*len(demands)), action, 0, window)
	for _, demand := range demands {
		args = append(args, string(demand.Counter), demand.Limit, demand.Cost)
	}
	// Redis refuses a call that seems late. If we are still waiting, it was our idea of its clock that was wrong.
	for range 2 {
		args[1] = deadline.UnixMilli() + r.skew.Load()
		reply, err := countScript.Run(ctx, r.client, keys, args...).Int64Slice()
		if err != nil {
			if action == actionSpend {
				go r.undo(context.WithoutCancel(ctx), keys, args)
			}
			return time.Time{}, nil, fmt.Errorf("counting in Redis: %w", err)
		}
		r.skew.Store(reply[0] - time.Now().UnixMilli())
		if len(reply) == 1+len(demands) {
			used := make([]int, len(demands))
			for i := range used {
				used[i] = int(reply[1+i])
			}
			return time.UnixMilli(reply[0]), used, nil
		}
	}
	return time.Time{}, nil, errors.New("counting in Redis: the call arrived too late")
}

// undo takes back a spending that Redis made but did not confirm in time, since its caller was refused.
func (r *Redis) undo(ctx context.Context, keys []string, args []any) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	args[0] = actionUndo
	countScript.Run(ctx, r.client, keys, args...) // failing that, the window's end does it
}

// countsKey has a hash tag, which keeps a subject's counts and receipts on one node of a cluster.
func countsKey(subject string) string { return "vidimus:{quota:" + subject + "}" }
