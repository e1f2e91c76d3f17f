package issuer

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"vidimus/evidence"
	"vidimus/store"
)

// While this front's backlog is smaller, a call's documents stay in memory. Beyond it they wait in the store alone.
const keepBelow = 12 << 20

// sourceOf takes a multipart body apart. It may keep a core, so it must not come before the key's lock is held.
func (c *call) sourceOf(ctx context.Context, body []byte) (source []byte, err error) {
	if evidence.BeginsAsJSON(body) {
		return body, nil
	}
	err = c.ticket.Compute(ctx, evidence.ParseCost(body), func() error {
		source, err = evidence.SourceOf(body, c.MediaType)
		return err
	})
	return source, err
}

func (c *call) parse(ctx context.Context, body []byte) (batch *evidence.Batch, err error) {
	read := evidence.Read
	if c.Batch {
		read = evidence.ReadBatch
	}
	err = c.ticket.Compute(ctx, evidence.ParseCost(body), func() (err error) {
		defer c.observe(StageParse, time.Now())
		batch, err = read(body)
		return err
	})
	return batch, err
}

// acceptNew validates and accepts the documents of a key that is not bound.
func (c *call) acceptNew(ctx context.Context, body []byte) (*task, error) {
	batch, err := c.parse(ctx, body)
	if err != nil {
		return nil, err
	}

	now := c.config.Now()
	accepted := store.Call{Key: c.key, ID: c.config.Store.NewID(now), Batch: c.Batch, Fingerprint: batch.Fingerprint, Items: itemsOf(batch)}
	looks, err := c.checkBrandsAndDates(ctx, batch, accepted.Items, now)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(batch.Documents))
	var submissions []store.Submission
	for n, document := range batch.Documents {
		submission := c.submissionOf(document, now)
		if results[n], err = c.fromCache(ctx, &submission, looks[n]); err != nil {
			return nil, databaseError(err)
		}
		if !results[n].Cached {
			submission.ID = c.config.Store.NewID(now)
			results[n].Evidence, submissions = submission.Evidence(c.Client.ID), append(submissions, submission)
			accepted.Load.Documents++
			accepted.Load.Bytes += int64(len(document.Source))
		}
		accepted.Items[n].ID, accepted.Items[n].Cached = results[n].ID, results[n].Cached
	}
	t := newTask(accepted, c.Client)
	if own, _ := c.backlog.Load(); own.Bytes <= keepBelow {
		t.kept = c.keep(batch)
	}
	return c.accept(ctx, t, results, func() error {
		if err := c.checkContent(ctx, t, batch); err != nil {
			return err
		}
		return c.bind(ctx, t, func(ctx context.Context) error { return c.config.Store.Accept(ctx, &t.call, submissions, now) })
	})
}

func (c *call) keep(batch *evidence.Batch) []keptDocument {
	kept := make([]keptDocument, len(batch.Documents))
	for n, document := range batch.Documents {
		if kept[n].source = document.Source; !c.config.Remote {
			kept[n].parsed = document
		}
	}
	return kept
}

// checkContent makes the costly checks, which are only for a call that the counters have let through.
func (c *call) checkContent(ctx context.Context, t *task, batch *evidence.Batch) error {
	if cost := batch.CheckCost(); cost > 0 {
		if err := c.ticket.Compute(ctx, cost, func() error { return batch.Check(ctx) }); err != nil {
			return err
		}
		for n, document := range batch.Documents {
			t.call.Items[n].Cost = document.Cost // which now counts the pages that are shown
		}
	}
	return nil
}

// acceptAgain runs a failed call again, under its old ids.
func (c *call) acceptAgain(ctx context.Context, failed store.Call, results []Result) (*task, error) {
	if _, err := c.looksOf(ctx, failed.Items); err != nil {
		return nil, err
	}
	for n := range results {
		if !results[n].Cached {
			results[n].Status = store.Pending
		}
	}
	failed.Takeovers, failed.Quarantined = 0, false
	t := newTask(failed, c.Client)
	return c.accept(ctx, t, results, func() error {
		return c.bind(ctx, t, func(ctx context.Context) error { return c.config.Store.Reopen(ctx, &t.call) })
	})
}

// accept takes room in the backlog, spends the counters and stores the call: all three, or none.
func (c *call) accept(ctx context.Context, t *task, results []Result, storeCall func() error) (*task, error) {
	if len(results) > c.Client.Evidence {
		return nil, &BatchLimitError{Documents: len(results), Limit: c.Client.Evidence}
	}
	t.call.Status, t.call.Price, t.call.RequestID = store.Pending, c.Client.Price, c.RequestID
	t.call.FrontID, t.call.Lease = c.frontID, rand.Text()
	t.call.ExpiresAt = c.config.Now().Add(c.config.KeyLife)

	if err := c.Ready(); err != nil {
		return nil, err
	}
	if err := c.backlog.Admit(t.call.Lease, c.Client.ID, t.call.Load); err != nil {
		return nil, err
	}
	err := c.meter.Spend(ctx, c.config.Counters, c.Client.ID, c.demands(len(results))...)
	if err == nil {
		err = storeCall()
	}
	if err == nil || errors.Is(err, ErrOutcomeUnknown) {
		c.answer.Results = results
	} else {
		c.meter.Refund(ctx)
	}
	if err != nil {
		c.backlog.Remove(t.call.Lease)
		return nil, err
	}
	return t, nil
}

// bind makes the write that binds the key. If the database does not confirm it, bind writes again: that waits for the
// first write's fate, and then either succeeds or finds the key taken. A call that stays in doubt is found by takeOver.
func (c *call) bind(ctx context.Context, t *task, write func(context.Context) error) error {
	defer c.observe(StageAccept, time.Now())
	ctx = context.WithoutCancel(ctx)
	err := write(ctx)
	if !errors.Is(err, store.ErrInDoubt) {
		if errors.Is(err, store.ErrKeyTaken) || errors.Is(err, store.ErrErased) {
			return err
		}
		return databaseError(err)
	}
	if err = write(ctx); errors.Is(err, store.ErrKeyTaken) {
		var bound store.Call
		if bound, err = c.config.Store.CallByKey(ctx, c.key, c.config.Now()); err == nil && bound.ID != t.call.ID {
			return store.ErrKeyTaken
		}
	}
	if err != nil {
		c.config.Log.Warn("an acceptance is in doubt", "request_id", c.RequestID, "error", err)
		return ErrOutcomeUnknown
	}
	return nil
}
