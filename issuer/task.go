package issuer

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"vidimus/admission"
	"vidimus/evidence"
	"vidimus/internal/backoff"
	"vidimus/store"
	"vidimus/worker"
)

// task is an accepted call that this front is finishing.
type task struct {
	call   store.Call
	client store.Client
	kept   []keptDocument    // by item; nil when the documents wait in the store alone
	sealed []store.SealedPDF // by item; zero for one that is cached or still to be made

	preview []byte // the document of a preview, which is never stored

	tooLarge   *store.TooLarge
	firstError time.Time
	crashes    int              // of workers that held its jobs
	quarantine *admission.Grant // see quarantineIfSuspect

	done      chan struct{}
	committed bool // by this front; set before done is closed
}

// keptDocument spares a job the read from the store and, if it runs in this process, the parsing.
type keptDocument struct {
	source []byte
	parsed *evidence.Document
}

func newTask(call store.Call, client store.Client) *task {
	return &task{call: call, client: client, sealed: make([]store.SealedPDF, len(call.Items)), done: make(chan struct{})}
}

// unsealed lists the items that still need a PDF.
func (t *task) unsealed() (items []int) {
	for n, item := range t.call.Items {
		if !item.Cached && t.sealed[n].ID == "" {
			items = append(items, n)
		}
	}
	return items
}

func (t *task) cost() (cost time.Duration) {
	for _, item := range t.call.Items {
		if !item.Cached {
			cost += item.Cost
		}
	}
	return cost
}

func (i *Issuer) release(t *task) {
	t.kept = nil
	t.quarantine.Release()
	i.backlog.Remove(t.call.Lease)
	close(t.done)
}

const retryFor = 15 * time.Minute

var (
	retries = backoff.Policy{First: 50 * time.Millisecond, Max: 5 * time.Second}
	// An attempt that finds no worker costs nothing, so it need not back off as far.
	workerPolls = backoff.Policy{First: 50 * time.Millisecond, Max: 500 * time.Millisecond}
)

// retry repeats try while its errors are transient, until retryFor after the task's first.
func (i *Issuer) retry(t *task, try func() error) error {
	for failures := 1; ; failures++ {
		err := try()
		if err == nil || isPermanent(err) || i.life.Err() != nil {
			return err
		}
		if t.firstError.IsZero() {
			t.firstError = i.config.Now()
			i.config.Log.Warn("transient error; will retry", "request_id", t.call.RequestID, "error", err)
		}
		if i.config.Now().Sub(t.firstError) >= retryFor {
			return err
		}
		policy := retries
		if errors.Is(err, ErrNoWorker) {
			policy = workerPolls
		}
		if err := backoff.Sleep(i.life, policy.Delay(failures)); err != nil {
			return err
		}
	}
}

func isPermanent(err error) bool {
	_, tooLarge := errors.AsType[*store.TooLarge](err)
	return tooLarge || errors.Is(err, worker.ErrUnfit) || errors.Is(err, errKeepsCrashing) || errors.Is(err, store.ErrLeaseLost)
}

// settle may safely repeat a write whose fate it does not know: once stored, the lease no longer passes.
func (i *Issuer) settle(t *task, write func(context.Context, store.Settlement) error) error {
	t.kept = nil
	var sealed []*store.SealedPDF
	for n := range t.sealed {
		if t.sealed[n].ID != "" {
			sealed = append(sealed, &t.sealed[n])
		}
	}
	return i.retry(t, func() error {
		now := i.config.Now()
		// A key's life starts anew. Otherwise a slow call could use it up, and its caller's next resend would be charged again.
		t.call.ExpiresAt = now.Add(i.config.KeyLife)
		return write(i.life, store.Settlement{Call: &t.call, Sealed: sealed, Notify: t.client.WebhookURL != "", At: now, TooLarge: t.tooLarge})
	})
}

// fail gives a call up, uncharged.
func (i *Issuer) fail(t *task, cause error) {
	level := slog.LevelError
	if t.tooLarge, _ = errors.AsType[*store.TooLarge](cause); t.tooLarge != nil {
		level = slog.LevelInfo // it is for the caller to fix
	}
	i.config.Log.Log(i.life, level, "evidence failed", "request_id", t.call.RequestID, "client", t.client.Name, "error", cause)
	t.sealed, t.firstError = nil, time.Time{}
	if err := i.settle(t, i.config.Store.Fail); err != nil {
		i.config.Log.Warn("cannot record a failure", "request_id", t.call.RequestID, "error", err)
	}
}
