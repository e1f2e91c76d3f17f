package api

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"vidimus/api/wire"
	"vidimus/store"
	"vidimus/trail"
)

func (a *api) erase(x *exchange, client *store.Client) error {
	err := a.Store.Erase(x.r.Context(), client.ID, x.r.PathValue("id"), a.Now, func(at time.Time) { a.logTrail(x, trail.Erase, at) })
	if retained, ok := errors.AsType[*store.RetainedError](err); ok {
		return reject(wire.CodeRetained, whyRetained(retained, a.Now()))
	}
	return x.done(err)
}

func whyRetained(retained *store.RetainedError, now time.Time) string {
	until := retained.KeepUntil.Format(time.RFC3339Nano)
	switch {
	case retained.Held && retained.KeepUntil.After(now):
		return "Nothing was erased: the evidence is under a legal hold, and must also be kept until " + until + "."
	case retained.Held:
		return "Nothing was erased: the evidence is under a legal hold. It can be erased once that is released."
	case retained.KeepUntil.After(now):
		return "Nothing was erased: the evidence must be kept until " + until + ", and that cannot be shortened."
	}
	return "Nothing was erased: the evidence had to be kept until " + until +
		", and after a long stop, a restore or a change of its clock the service waits a day before it takes that time for past."
}

func (a *api) hold(x *exchange, client *store.Client) error {
	hold, err := readSettings[wire.Hold](x)
	if err != nil {
		return err
	}
	if len(hold.Reason) > wire.MaxReasonBytes {
		return badMember("/reason", fmt.Sprintf("has %d bytes, and the limit is %d", len(hold.Reason), wire.MaxReasonBytes))
	}
	if err = a.Store.Hold(x.r.Context(), client.ID, x.r.PathValue("id"), hold.Reason, a.Now()); err == nil {
		a.logTrail(x, trail.Hold, a.Now())
	} else if errors.Is(err, store.ErrErased) {
		return reject(wire.CodeErased, "This evidence has been erased, so it can no longer be held.")
	}
	return x.done(err)
}

func (a *api) release(x *exchange, client *store.Client) error {
	// Dated before the write, so that an erasure which it allows never sorts before it.
	now := a.Now()
	err := a.Store.Release(x.r.Context(), client.ID, x.r.PathValue("id"))
	if err == nil {
		a.logTrail(x, trail.Release, now)
	}
	return x.done(err)
}

func (a *api) logTrail(x *exchange, action trail.Action, at time.Time) {
	trail.Log(x.r.Context(), a.Log, trail.Entry{
		Action: action, EvidenceID: x.r.PathValue("id"), At: at,
		Client: x.outcome.Client, Credential: x.grant.CredentialID, RequestID: x.outcome.RequestID,
	})
}

// done answers a change that has nothing to tell, given the store's error.
func (x *exchange) done(err error) error {
	if err == nil {
		x.writeHeader(http.StatusNoContent)
	}
	return stored(err)
}
