package issuer

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"vidimus/store"
)

// acceptNew validates and accepts the documents of a key that is not bound.
func (a *attempt) acceptNew(ctx context.Context) (*work, error) {
	if err := a.mayStart(); err != nil {
		return nil, err
	}
	batch, err := a.parse(ctx)
	if err != nil {
		return nil, err
	}

	now := a.config.Now()
	call := store.Call{Key: a.key, ID: a.config.Record.NewID(now), Batch: a.Batch, Fingerprint: batch.Fingerprint}
	results := make([]Result, len(batch.Documents))
	var submissions []store.Submission
	for n, document := range batch.Documents {
		if results[n], err = a.fromCache(ctx, document); err != nil {
			return nil, databaseAway(err)
		}
		if !results[n].Cached {
			// The clone lets go of the body while the call waits.
			results[n].Evidence = store.NewEvidence(a.config.Record.NewID(now), a.Client.ID, strings.Clone(document.Reference))
			submissions = append(submissions, store.Submission{
				ID: results[n].ID, Reference: document.Reference, Fingerprint: document.Fingerprint, Document: document.Source,
			})
			call.Load.Documents++
			call.Load.Bytes += int64(len(document.Source))
		}
		call.Items = append(call.Items, store.Item{ID: results[n].ID, Cached: results[n].Cached, Cost: document.Cost})
	}
	w := &work{call: call, accepted: results, parsed: batch.Documents}
	return a.accept(ctx, w, func(ctx context.Context) error { return a.config.Record.Accept(ctx, &w.call, submissions, now) })
}

// mayStart makes the refusals that hold whatever the body says.
func (a *attempt) mayStart() error {
	if a.answer.Quota.Refused != "" {
		return ErrRateLimited
	}
	if err := a.Ready(); err != nil {
		return err
	}
	if err := a.backlog.room(a.Client.ID); err != nil || a.entered {
		return err
	}
	return a.callers.room(a.Client.ID)
}

// enter counts the call among the callers. It is not done before the body has come, or slow uploads could fill the front.
func (a *attempt) enter() (err error) {
	if !a.entered {
		err = a.callers.enter(a.Client.ID)
		a.entered = err == nil
	}
	return err
}

// acceptAgain runs a failed call again, under its old ids.
func (a *attempt) acceptAgain(ctx context.Context, failed store.Call, results []Result) (*work, error) {
	if err := a.mayStart(); err != nil {
		return nil, err
	}
	if err := a.enter(); err != nil {
		return nil, err
	}
	for n := range results {
		if !results[n].Cached {
			results[n].Status = store.Pending
		}
	}
	failed.Takeovers, failed.Quarantined = 0, false
	w := &work{call: failed, accepted: results}
	return a.accept(ctx, w, func(ctx context.Context) error { return a.config.Record.Reopen(ctx, &w.call) })
}

// accept takes room in the backlog, spends the counters and binds the key: all three, or none.
func (a *attempt) accept(ctx context.Context, w *work, bind func(context.Context) error) (*work, error) {
	documents := len(w.call.Items)
	if documents > a.Client.Evidence {
		return nil, &BatchLimitError{Documents: documents, Limit: a.Client.Evidence}
	}
	w.client, w.done = a.Client, make(chan struct{})
	w.call.Status, w.call.Price, w.call.RequestID = store.Pending, a.Client.Price, a.RequestID
	w.call.FrontID, w.call.Lease = a.frontID, rand.Text()
	w.call.ExpiresAt = a.config.Now().Add(a.config.KeyLife)

	a.gate.Lock()
	defer a.gate.Unlock()
	if a.gate.binds != a.binds {
		return nil, store.ErrKeyTaken
	}
	if err := a.backlog.admit(w); err != nil {
		return nil, err
	}
	if err := a.spendAndBind(context.WithoutCancel(ctx), w, bind); err != nil {
		a.backlog.release(w)
		return nil, err
	}
	a.gate.binds++
	go a.finish(w)
	return w, nil
}

func (a *attempt) spendAndBind(ctx context.Context, w *work, bind func(context.Context) error) error {
	documents := len(w.call.Items)
	if err := a.count(ctx, a.config.Counters.Spend, documents); err != nil {
		return err
	}
	defer a.observe(StageAccept, time.Now())
	err := bind(ctx)
	if errors.Is(err, store.ErrInDoubt) {
		err = a.resolveDoubt(ctx, w, bind)
	}
	if err == nil || errors.Is(err, ErrOutcomeUnknown) {
		a.answer.Results = w.accepted
		return err
	}
	a.refund(ctx, documents)
	if errors.Is(err, store.ErrKeyTaken) || errors.Is(err, store.ErrErased) {
		return err
	}
	return databaseAway(err)
}

// resolveDoubt binds again: that waits for the first try's fate, and then either succeeds or finds the key taken.
// If the doubt stays and the call was stored after all, takeOver finds it.
func (a *attempt) resolveDoubt(ctx context.Context, w *work, bind func(context.Context) error) error {
	err := bind(ctx)
	if errors.Is(err, store.ErrKeyTaken) {
		var bound store.Call
		if bound, err = a.config.Record.CallByKey(ctx, a.key, a.config.Now()); err == nil && bound.ID != w.call.ID {
			return store.ErrKeyTaken
		}
	}
	if err != nil {
		a.config.Log.Warn("an acceptance is in doubt", "request_id", a.RequestID, "error", err)
		return ErrOutcomeUnknown
	}
	return nil
}
