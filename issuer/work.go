package issuer

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"vidimus/evidence"
	"vidimus/store"
)

// work is an accepted call that this front is finishing.
type work struct {
	call     store.Call
	client   store.Client
	accepted []Result             // the results as they stood at acceptance; nil after a takeover
	parsed   []*evidence.Document // by item; nil when the documents wait in the record alone

	done    chan struct{}
	results []Result // set before done is closed, if this front completed the call and has a caller to tell
}

// finish seals every document and commits them together, or fails the call. If this front stops or
// cannot write, the call stays pending, and is taken over.
func (i *Issuer) finish(w *work) {
	defer close(w.done)
	defer i.backlog.release(w)

	leave, err := i.workspace.enter(i.life, w)
	if err != nil {
		return
	}
	defer leave()

	if i.isSuspect(&w.call) {
		if i.suspectCall.Acquire(i.life, 1) != nil {
			return
		}
		// Until it is settled the call stays marked, and would be blamed for the next suspect's crash.
		defer i.suspectCall.Release(1)
		err = i.beginTrial(w)
	}
	var sealed []store.SealedPDF
	if err == nil {
		sealed, err = i.sealAll(w)
	}
	w.parsed = nil
	if err == nil {
		err = i.commit(w, sealed)
	}
	switch {
	case err == nil:
		w.results = completed(w.accepted, sealed)
	case i.life.Err() == nil && !errors.Is(err, store.ErrLeaseLost):
		i.config.Log.Error("evidence failed", "request_id", w.call.RequestID, "client", w.client.Name, "error", err)
		if err := i.settle(w, nil, i.config.Record.Fail); err != nil {
			i.config.Log.Warn("cannot record a failure", "request_id", w.call.RequestID, "error", err)
		}
	}
}

func (i *Issuer) sealAll(w *work) ([]store.SealedPDF, error) {
	sealed := make([]store.SealedPDF, 0, w.call.Load.Documents)
	group, ctx := errgroup.WithContext(i.life)
	for n, item := range w.call.Items {
		if item.Cached {
			continue
		}
		sealed = append(sealed, store.SealedPDF{})
		result := &sealed[len(sealed)-1]
		group.Go(func() error {
			return i.retry(ctx, w, func() (err error) {
				*result, err = i.sealInTurn(ctx, w, n)
				return err
			})
		})
	}
	return sealed, group.Wait()
}

func (i *Issuer) commit(w *work, sealed []store.SealedPDF) error {
	defer i.observe(StageCommit, time.Now())
	defer i.turns.store(w.client.ID, store.SizeOf(sealed))()
	return i.settle(w, sealed, i.config.Record.Commit)
}

// settle may safely repeat a write whose fate it does not know: once stored, the lease no longer passes.
func (i *Issuer) settle(w *work, sealed []store.SealedPDF, write func(context.Context, store.Settlement) error) error {
	return i.retry(i.life, w, func() error {
		now := i.config.Now()
		// A key's life starts anew. Otherwise a slow call could use it up, and its caller's next resend would be charged again.
		w.call.ExpiresAt = now.Add(i.config.KeyLife)
		err := write(i.life, store.Settlement{Call: &w.call, Sealed: sealed, Notify: w.client.WebhookURL != "", At: now})
		if errors.Is(err, store.ErrFull) {
			i.backlog.stall(w)
		}
		return err
	})
}

func completed(accepted []Result, sealed []store.SealedPDF) []Result {
	results := slices.Clone(accepted)
	for n := range results {
		if !results[n].Cached {
			results[n].Status, results[n].Seal, results[n].PDF = store.Completed, sealed[0].Seal, sealed[0].PDF
			sealed = sealed[1:]
		}
	}
	return results
}
