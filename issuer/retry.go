package issuer

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"vidimus/store"
	"vidimus/worker"
)

const (
	retryFor   = 15 * time.Minute
	maxCrashes = 3

	firstPause = 50 * time.Millisecond
	// A try that reaches a worker costs a rendering, so those back off further.
	longestPause      = 5 * time.Second
	longestWorkerWait = 500 * time.Millisecond
)

// retry repeats try while its faults are passing ones. The error's type decides.
func (i *Issuer) retry(ctx context.Context, w *work, try func() error) error {
	var firstFault time.Time
	for crashes, pause := 0, firstPause; ; pause = min(2*pause, longestPause) {
		err := i.isolated(ctx, crashes == maxCrashes-1, try)
		if errors.Is(err, worker.ErrCrashed) {
			crashes++
		}
		if err == nil || ctx.Err() != nil || crashes == maxCrashes ||
			errors.Is(err, worker.ErrUnfit) || errors.Is(err, store.ErrLeaseLost) {
			return err
		}
		if firstFault.IsZero() {
			firstFault = i.config.Now()
			i.config.Log.Warn("passing fault; will retry", "request_id", w.call.RequestID, "error", err)
		}
		if i.config.Now().Sub(firstFault) >= retryFor {
			return err
		}
		if errors.Is(err, ErrNoWorker) {
			pause = min(pause, longestWorkerWait)
		}
		if err := sleep(ctx, pause/2+rand.N(pause/2)); err != nil {
			return err
		}
	}
}

func (i *Issuer) isolated(ctx context.Context, suspect bool, try func() error) error {
	if suspect {
		if err := i.suspectJob.Acquire(ctx, 1); err != nil {
			return err
		}
		defer i.suspectJob.Release(1)
	}
	return try()
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
