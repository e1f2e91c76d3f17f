package issuer

import (
	"context"
	"errors"
	"sync"
	"time"

	"vidimus/quota"
	"vidimus/store"
)

// Call is a request for evidence.
type Call struct {
	Client    store.Client
	Key       string
	Batch     bool
	Async     bool // answer at acceptance
	Fresh     bool // pass over the cache
	RequestID string
	// ReadBody is called once at most, and not for a call that can be refused without it. The Issuer keeps the bytes.
	ReadBody func() ([]byte, error)
	// BodyDone, if set, is called once the body is stored or refused, and no longer counts as an upload.
	BodyDone func()
}

// Answer is what the caller is told. Beside an error it still holds Quota, and the ids once there are any.
type Answer struct {
	Replayed bool
	Charged  int64
	Results  []Result
	Quota    quota.Decision
}

// Result is one document's outcome.
type Result struct {
	store.Evidence
	Cached bool
	PDF    []byte // when this call has just made it; otherwise it is in the store
}

// Issue runs a call in the contract's order: the standard counter, the key, the evidence counter.
// Once it is accepted, the work goes on whatever becomes of ctx.
func (i *Issuer) Issue(ctx context.Context, call Call) (Answer, error) {
	a := &attempt{Issuer: i, Call: call, key: store.NewKey(call.Client.ID, call.Key)}
	defer func() {
		if a.entered {
			i.callers.leave(call.Client.ID)
		}
	}()
	accepted, err := a.admit(ctx)
	a.ReadBody = nil // lets go of the body while the call waits
	if call.BodyDone != nil {
		call.BodyDone()
	}
	if accepted == nil || call.Async && accepted.call.Load.Documents > 0 {
		return a.answer, err
	}
	return i.await(ctx, accepted, a.answer)
}

// attempt is a call on its way to acceptance.
type attempt struct {
	*Issuer
	Call
	key     store.Key
	gate    *gate
	binds   int  // gate.binds when the key was looked up
	entered bool // counted among the callers
	answer  Answer
}

// admit returns the call's work if it was accepted. Otherwise a.answer is final.
func (a *attempt) admit(ctx context.Context) (*work, error) {
	if err := a.count(ctx, a.config.Lenient.Peek, 1); err != nil && a.answer.Quota.Refused != quota.Evidence {
		return nil, err
	}
	a.ReadBody = sync.OnceValues(a.ReadBody)
	a.gate = a.gates.enter(a.key)
	defer a.gates.leave(a.key)

	accepted, err := a.route(ctx)
	for errors.Is(err, store.ErrKeyTaken) {
		accepted, err = a.route(ctx)
	}
	if accepted != nil || isRefusal(err) || errors.Is(err, ErrOutcomeUnknown) {
		return accepted, err
	}
	if refusal := a.count(context.WithoutCancel(ctx), a.config.Lenient.Spend, 0); refusal != nil {
		a.answer = Answer{Quota: a.answer.Quota}
		return nil, refusal
	}
	return nil, err
}

// route follows the contract's table of keys.
func (a *attempt) route(ctx context.Context) (*work, error) {
	a.binds = a.gate.settled()
	known, err := a.config.Record.CallByKey(ctx, a.key, a.config.Now())
	if errors.Is(err, store.ErrNotFound) {
		return a.acceptNew(ctx)
	}
	if err != nil {
		return nil, databaseAway(err)
	}

	fingerprint, err := a.fingerprint(ctx)
	if err != nil {
		return nil, err
	}
	if known.Batch != a.Batch || known.Fingerprint != fingerprint {
		return nil, ErrConflict
	}
	results, err := a.storedResults(ctx, &known)
	switch {
	case err != nil:
		return nil, err
	case known.Status == store.Failed:
		return a.acceptAgain(ctx, known, results)
	case known.Status == store.Pending:
		a.answer.Results = results
		return nil, ErrInProgress
	}
	a.answer.Replayed, a.answer.Charged, a.answer.Results = true, known.Charge(), results
	return nil, nil
}

// storedResults is the stored answer. It is put together from the evidence, so erasure has no copy to find.
func (i *Issuer) storedResults(ctx context.Context, call *store.Call) ([]Result, error) {
	results := make([]Result, len(call.Items))
	for n, item := range call.Items {
		stored, err := i.config.Record.Evidence(ctx, call.Key.ClientID, item.ID)
		if err != nil {
			return nil, databaseAway(err)
		}
		// A completed batch is still answered, or its caller would send the erased facts again and pay twice for the rest.
		switch {
		case stored.Status != store.Erased || call.Status == store.Pending:
		case !call.Batch:
			return nil, store.ErrErased
		case call.Status == store.Failed:
			return nil, &ErasedInBatchError{Position: n}
		}
		results[n] = Result{Evidence: stored, Cached: item.Cached}
	}
	return results, nil
}

// await waits for the call to be settled: by this front or, if that loses the lease, by any other.
func (i *Issuer) await(ctx context.Context, w *work, answer Answer) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, i.config.Wait)
	defer cancel()
	select {
	case <-w.done:
	case <-ctx.Done():
		return answer, ErrOutcomeUnknown
	}
	if w.results == nil {
		return i.awaitRecord(ctx, w.call.Key, answer)
	}
	answer.Results, answer.Charged = w.results, w.call.Charge()
	return answer, nil
}

// awaitRecord answers a call that failed, or that was settled without this front knowing how.
func (i *Issuer) awaitRecord(ctx context.Context, key store.Key, answer Answer) (Answer, error) {
	const poll = 100 * time.Millisecond
	for {
		// The zero time, since even a key that has just expired still names the call that this caller made.
		call, err := i.config.Record.CallByKey(ctx, key, time.Time{})
		if err == nil && call.Status != store.Pending {
			switch results, err := i.storedResults(ctx, &call); {
			case errors.Is(err, store.ErrErased):
				return answer, err
			case err == nil && call.Status == store.Failed:
				answer.Results = results
				return answer, ErrFailed
			case err == nil:
				answer.Results, answer.Charged = results, call.Charge()
				return answer, nil
			}
		}
		if sleep(ctx, poll) != nil || i.life.Err() != nil {
			return answer, ErrOutcomeUnknown
		}
	}
}
