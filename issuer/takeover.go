package issuer

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"vidimus/store"
)

// A front that has not beaten while another did so this many times has lost its leases. Counting beats compares
// no clocks, and a database that is away for all makes nobody look dead.
const missedBeats = 6

// Enough concurrent takeovers to share commits.
const takeoversAtOnce = 8

// frontWatch renews this front's leases and ends those of fronts that have fallen silent.
type frontWatch struct {
	*Issuer
	silent map[store.Front]int // how many looks each beat has lasted
}

func (f *frontWatch) beat(ctx context.Context) error {
	others, err := f.config.Record.Beat(ctx, f.frontID)
	if err != nil {
		return err
	}
	silent := map[store.Front]int{}
	for _, front := range others {
		if silent[front] = f.silent[front] + 1; silent[front] > missedBeats {
			err = errors.Join(err, f.config.Record.Dismiss(ctx, front))
		}
	}
	f.silent = silent
	return err
}

// Alone reports whether no other front is alive. If the record names any, it takes a few seconds to see whether they beat.
func (i *Issuer) Alone(ctx context.Context) (bool, error) {
	// Each front beats before it looks, so of two that start together at least one sees the other.
	first, err := i.config.Record.Beat(ctx, i.frontID)
	if err != nil || len(first) == 0 {
		return err == nil, err
	}
	hasBeaten := func(front store.Front) bool { return !slices.Contains(first, front) }
	for range missedBeats / 2 {
		if err := sleep(ctx, leaseTick); err != nil {
			return false, err
		}
		if later, err := i.config.Record.Beat(ctx, i.frontID); err != nil || slices.ContainsFunc(later, hasBeaten) {
			return false, err
		}
	}
	return true, nil
}

// takeOver finishes the calls of dead fronts, and those of this one whose acceptance or commit was in doubt.
func (i *Issuer) takeOver(ctx context.Context) error {
	pending, err := i.config.Record.Backlog(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(takeoversAtOnce)
	for _, abandoned := range i.backlog.reconcile(pending, i.frontID) {
		group.Go(func() error {
			err := i.adopt(ctx, abandoned)
			if errors.Is(err, store.ErrLeaseLost) || errors.Is(err, ErrStopping) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

func (i *Issuer) adopt(ctx context.Context, abandoned store.Unfinished) error {
	client, _, err := i.config.Record.ClientWithLogo(ctx, abandoned.Key.ClientID)
	if err != nil {
		return err
	}
	w := &work{call: store.Call{Key: abandoned.Key, Lease: rand.Text(), Load: abandoned.Load}, client: client, done: make(chan struct{})}
	if err := i.backlog.adopt(w); err != nil {
		return err
	}
	call, err := i.config.Record.TakeOver(ctx, abandoned, i.frontID, w.call.Lease)
	if err != nil {
		i.backlog.release(w)
		return err
	}
	w.call = call
	i.config.Log.Info("took over an unfinished call", "request_id", call.RequestID, "client", client.Name)
	go i.finish(w)
	return nil
}

var errCrashesFronts = errors.New("the service has died three times while it held this call")

// isSuspect reports whether a call may be what keeps killing this process. Every call in the backlog shares
// those crashes, so suspects run one at a time, and only the one that is running at the next is failed.
func (i *Issuer) isSuspect(call *store.Call) bool {
	return i.config.InProcess && call.Takeovers >= maxCrashes-1
}

func (i *Issuer) beginTrial(w *work) error {
	if w.call.Quarantined {
		return errCrashesFronts
	}
	return i.retry(i.life, w, func() error { return i.config.Record.Quarantine(i.life, &w.call) })
}
