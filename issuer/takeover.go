package issuer

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"vidimus/admission"
	"vidimus/internal/backoff"
	"vidimus/store"
)

// A front that has not beaten while another did so this many times has lost its leases. Counting beats compares
// no clocks, and a database that is unavailable to all makes nobody look dead.
const missedBeats = 6

// Enough concurrent takeovers to share commits.
const takeoversAtOnce = 8

// frontWatch renews this front's leases and ends those of fronts that have fallen silent.
type frontWatch struct {
	*Issuer
	silent map[store.Front]int // how many looks each beat has lasted
}

func (f *frontWatch) beat(ctx context.Context) error {
	others, err := f.config.Store.Beat(ctx, f.frontID)
	if err != nil {
		return err
	}
	silent := map[store.Front]int{}
	for _, front := range others {
		if silent[front] = f.silent[front] + 1; silent[front] > missedBeats {
			err = errors.Join(err, f.config.Store.Dismiss(ctx, front))
		}
	}
	f.silent = silent
	return err
}

// Alone reports whether no other front is alive. If the record names any, it takes a few seconds to see whether they beat.
func (i *Issuer) Alone(ctx context.Context) (bool, error) {
	// Each front beats before it looks, so of two that start together at least one sees the other.
	first, err := i.config.Store.Beat(ctx, i.frontID)
	if err != nil || len(first) == 0 {
		return err == nil, err
	}
	hasBeaten := func(front store.Front) bool { return !slices.Contains(first, front) }
	for range missedBeats / 2 {
		if err := backoff.Sleep(ctx, leaseTick); err != nil {
			return false, err
		}
		if later, err := i.config.Store.Beat(ctx, i.frontID); err != nil || slices.ContainsFunc(later, hasBeaten) {
			return false, err
		}
	}
	return true, nil
}

// takeOver finishes the calls of dead fronts, and those of this one whose acceptance or commit was in doubt.
func (i *Issuer) takeOver(ctx context.Context) error {
	pending, err := i.config.Store.Backlog(ctx)
	if err != nil {
		return err
	}
	var others admission.Loads
	var abandoned []store.Unfinished
	for _, call := range pending {
		switch {
		case i.backlog.Holds(call.Lease):
		case call.Orphan || call.FrontID == i.frontID:
			abandoned = append(abandoned, call)
		default:
			others.Add(call.Key.ClientID, call.Load)
		}
	}
	i.backlog.SetOthers(others)

	var group errgroup.Group
	group.SetLimit(takeoversAtOnce)
	for _, call := range abandoned {
		group.Go(func() error {
			err := i.adopt(ctx, call)
			if errors.Is(err, store.ErrLeaseLost) || errors.Is(err, admission.ErrStopping) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

func (i *Issuer) adopt(ctx context.Context, abandoned store.Unfinished) error {
	client, err := i.config.Store.Client(ctx, abandoned.Key.ClientID)
	if err != nil {
		return err
	}
	lease := rand.Text()
	if err := i.backlog.Adopt(lease, client.ID, abandoned.Load); err != nil {
		return err
	}
	call, err := i.config.Store.TakeOver(ctx, abandoned, i.frontID, lease)
	if err != nil {
		i.backlog.Remove(lease)
		return err
	}
	i.config.Log.Info("took over an unfinished call", "request_id", call.RequestID, "client", client.Name)
	go i.finish(newTask(call, client))
	return nil
}
