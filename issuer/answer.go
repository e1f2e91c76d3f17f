package issuer

import (
	"context"
	"errors"
	"time"

	"vidimus/evidence"
	"vidimus/internal/backoff"
	"vidimus/store"
)

// replay answers a known key by the contract's table. It returns a task if the key's call had failed, and the body runs.
func (c *call) replay(ctx context.Context, known store.Call, body []byte) (*task, error) {
	var fingerprint evidence.Digest
	err := c.ticket.Compute(ctx, evidence.ParseCost(body), func() (err error) {
		fingerprint, err = evidence.Fingerprint(body)
		return err
	})
	if err != nil {
		return nil, err
	}
	if known.Batch != c.Batch || known.Fingerprint != fingerprint {
		if known.Status == store.Unfit {
			return c.acceptNew(ctx, body)
		}
		return nil, ErrConflict
	}
	results, err := c.storedResults(ctx, &known)
	switch {
	case err != nil:
		return nil, err
	case known.Status == store.Failed:
		return c.acceptAgain(ctx, known, results)
	case known.Status == store.Pending:
		c.answer.Results = results
		return nil, ErrInProgress
	case known.Status == store.Unfit:
		c.answer.Results = results
		return nil, tooLarge(results)
	}
	c.answer = Answer{Replayed: true, Charged: known.Charge(), Results: results}
	return nil, nil
}

// storedResults is the stored answer. It is put together from the evidence, so erasure has no copy to find.
func (c *call) storedResults(ctx context.Context, known *store.Call) ([]Result, error) {
	results := make([]Result, len(known.Items))
	for n, item := range known.Items {
		stored, err := c.config.Store.Evidence(ctx, c.Client.ID, item.ID)
		if err != nil {
			return nil, databaseError(err)
		}
		// A completed batch is still answered, or its caller would send the erased facts again and pay twice for the rest.
		switch {
		case stored.Status != store.Erased || known.Status == store.Pending || known.Status == store.Unfit:
		case !known.Batch:
			return nil, store.ErrErased
		case known.Status == store.Failed:
			return nil, &ErasedInBatchError{Position: n}
		}
		results[n] = Result{Evidence: stored, Cached: item.Cached}
	}
	return results, nil
}

// tooLarge finds the cause among the results of an unfit call.
func tooLarge(results []Result) error {
	for n := range results {
		if results[n].Cause != "" {
			return &store.TooLarge{Position: n, Cause: results[n].Cause}
		}
	}
	return ErrOutcomeUnknown
}

// await waits for the call to be settled: by this front or, if that loses the lease, by any other.
func (c *call) await(ctx context.Context, t *task) error {
	ctx, cancel := context.WithTimeout(ctx, c.config.Wait)
	defer cancel()
	select {
	case <-t.done:
	case <-ctx.Done():
		return ErrOutcomeUnknown
	}
	if !t.committed {
		return c.awaitStore(ctx, t.call)
	}
	c.answer.Charged = t.call.Charge()
	for n, sealed := range t.sealed {
		if result := &c.answer.Results[n]; !result.Cached {
			result.Status, result.Seal = store.Completed, sealed.Seal
			if sealed.Size <= store.PieceBytes { // a slow caller holds no more than a download does
				result.PDF = sealed.PDF
			}
		}
	}
	return nil
}

// awaitStore answers a call that failed, or that was settled without this front knowing how.
func (c *call) awaitStore(ctx context.Context, own store.Call) error {
	const poll = 100 * time.Millisecond
	for {
		// The zero time, since even a key that has just expired still names the call that this caller made.
		settled, err := c.config.Store.CallByKey(ctx, c.key, time.Time{})
		if err == nil && settled.ID != own.ID { // the key has taken another body already
			own.Status = store.Unfit
			settled = own
		}
		if err == nil && settled.Status != store.Pending {
			switch results, err := c.storedResults(ctx, &settled); {
			case errors.Is(err, store.ErrErased):
				return err
			case err == nil && settled.Status == store.Failed:
				c.answer.Results = results
				return ErrFailed
			case err == nil && settled.Status == store.Unfit:
				c.answer.Results = results
				return tooLarge(results)
			case err == nil:
				c.answer.Results, c.answer.Charged = results, settled.Charge()
				return nil
			}
		}
		if backoff.Sleep(ctx, poll) != nil || c.life.Err() != nil {
			return ErrOutcomeUnknown
		}
	}
}
