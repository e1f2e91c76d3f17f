package issuer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"vidimus/admission"
	"vidimus/evidence"
	"vidimus/quota"
	"vidimus/store"
)

// Request is a call for evidence.
type Request struct {
	Client    store.Client
	Token     string // by which the client was known
	Key       string
	Batch     bool
	Async     bool // answer at acceptance
	Fresh     bool // pass over the cache
	RequestID string
	Body      io.Reader // not read for a call that can be refused without it
	Length    int64     // of Body, or -1
	MediaType string    // of Body, as the caller names it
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
	PDF    []byte // when this call has just made it, and it is small; otherwise it is in the store
}

// call is a request on its way to its answer.
type call struct {
	*Issuer
	Request
	key    store.Key
	meter  admission.Meter
	ticket *admission.Ticket
	answer Answer
}

// Issue answers a request. A refusal spends nothing, and any other answer, or hanging up, at least a standard unit.
func (i *Issuer) Issue(ctx context.Context, request Request) (Answer, error) {
	c := &call{Issuer: i, Request: request, key: store.NewKey(request.Client.ID, request.Key)}
	return c.conclude(ctx, c.serve(ctx))
}

// conclude spends the standard unit of a call that has spent nothing and was not refused.
func (c *call) conclude(ctx context.Context, err error) (Answer, error) {
	if !c.meter.Spent() && (!admission.IsRefusal(err) || errors.Is(err, context.Canceled)) {
		if refusal := c.meter.Spend(ctx, c.config.Counters, c.Client.ID, c.demands(0)...); refusal != nil {
			c.answer, err = Answer{}, refusal
		}
	}
	c.answer.Quota = c.meter.Decision
	return c.answer, err
}

// serve is the way of a call: check, read, accept, run, commit.
func (c *call) serve(ctx context.Context) (err error) {
	// Check. Whatever can be refused without the body is refused at once.
	if err := c.check(ctx); err != nil {
		return err
	}
	if c.ticket, err = c.tickets.Take(c.Client.ID, c.Token); err != nil {
		return err
	}
	defer c.ticket.Close()

	// Read. The ticket takes memory as the body arrives.
	body, err := c.ticket.ReadBody(ctx, c.Body, c.Length, evidence.MaxRequestBytes)
	if err != nil {
		return err
	}

	// Accept, unless the key is known: parse, look in the cache, spend the counters and store the call (accept.go).
	// That is the first commit point. Before it a crash leaves nothing; after it, some front will finish the call.
	t, err := c.acceptOrReplay(ctx, body)
	c.ticket.ReleaseBody()
	if t == nil {
		return err
	}

	// Run and commit. That goes on whatever becomes of the caller.
	go c.finish(t)
	if c.Async && t.call.Load.Documents > 0 { // with all of it cached, there is nothing long to wait for
		return nil
	}
	return c.await(ctx, t)
}

// check follows the contract's order: the standard counter, the key, the evidence counter.
// So a known key is answered even when no new call could be accepted.
func (c *call) check(ctx context.Context) error {
	refusal := c.checkCapacity(ctx)
	if refusal == nil || c.meter.Refused == quota.Standard || errors.Is(refusal, admission.ErrCountersUnavailable) {
		return refusal
	}
	lock, err := c.lockKey(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	if _, err = c.config.Store.CallByKey(ctx, c.key, c.config.Now()); errors.Is(err, store.ErrNotFound) {
		return refusal
	}
	return databaseError(err)
}

// checkCapacity says why no new document could be accepted from the client, if that is so.
func (c *call) checkCapacity(ctx context.Context) error {
	if refusal := c.meter.Peek(ctx, c.config.Counters, c.Client.ID, c.demands(1)...); refusal != nil {
		return refusal
	}
	return cmp.Or(c.Ready(), c.backlog.Check(c.Client.ID))
}

// acceptOrReplay returns the task of a call that it has accepted, or of a failed one that is to run again.
// Without one, c.answer is final.
func (c *call) acceptOrReplay(ctx context.Context, body []byte) (t *task, err error) {
	lock, err := c.lockKey(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if body, err = c.sourceOf(ctx, body); err != nil {
		return nil, err
	}

	for {
		switch known, lookupErr := c.config.Store.CallByKey(ctx, c.key, c.config.Now()); {
		case errors.Is(lookupErr, store.ErrNotFound):
			t, err = c.acceptNew(ctx, body)
		case lookupErr == nil:
			t, err = c.replay(ctx, known, body)
		default:
			err = databaseError(lookupErr)
		}
		if !errors.Is(err, store.ErrKeyTaken) { // by another front, meanwhile
			return t, err
		}
	}
}

// finish seals every document of an accepted call and commits them together, or fails the call.
// If this front stops or cannot write, the call stays pending, and is taken over.
func (i *Issuer) finish(t *task) {
	defer i.release(t)
	err := i.retry(t, func() error { return i.runAndCommit(t) })
	if err != nil && i.life.Err() == nil && !errors.Is(err, store.ErrLeaseLost) {
		i.fail(t, err)
	}
}

// runAndCommit is one attempt at a call. Between attempts a call holds no slot.
func (i *Issuer) runAndCommit(t *task) error {
	queued := time.Now()
	if err := i.quarantineIfSuspect(t); err != nil { // of crashing workers
		return err
	}

	// Run, in the client's turn. The slots are held until the commit, so PDFs are made no faster than they are stored.
	slots, err := i.scheduler.Acquire(i.life, t.client.ID, t.cost())
	if err != nil {
		return err
	}
	defer slots.Release()
	if err := i.sealDocuments(t, time.Since(queued)); err != nil {
		return err
	}

	// Commit: the second commit point. It stores the PDFs, the results, the charge and the webhooks, or none of them.
	defer i.observe(StageCommit, time.Now())
	err = i.settle(t, i.config.Store.Commit)
	t.committed = err == nil
	return err
}

// lockKey waits for another call with this key to be accepted or refused. The database alone would keep both from
// running, but each would spend evidence first, and for a moment refuse the client's other calls.
func (c *call) lockKey(ctx context.Context) (*admission.Grant, error) {
	return c.keyLocks.Acquire(ctx, c.Client.ID+c.Key, 1)
}

func (c *call) demands(documents int) []quota.Demand {
	return admission.ClientDemands(c.Client.Standard, c.Client.Evidence, documents)
}
