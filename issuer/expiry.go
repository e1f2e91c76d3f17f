package issuer

import (
	"context"
	"errors"
	"time"

	"vidimus/store"
	"vidimus/trail"
)

// expiry does what needs a clock that can be trusted, unless the store has paused that: above all, it erases what is due.
type expiry struct {
	*Issuer
	warned time.Time // when the log last told of the pause; zero without one
}

func (e *expiry) sweep(ctx context.Context) error {
	now := e.config.Now()
	pausedUntil, err := e.config.Store.BeginSweep(ctx, now)
	switch {
	case err != nil:
		return err
	case !pausedUntil.IsZero():
		if now.Sub(e.warned).Abs() >= time.Hour {
			e.warned = now
			e.config.Log.Warn("expiry waits a day, since this is a restored backup or the last sweep was over an hour from this clock's time: "+
				"check the clock and, after a restore, run 'vidimus reapply'", "until", pausedUntil)
		}
		return nil
	case !e.warned.IsZero():
		e.warned = time.Time{}
		e.config.Log.Info("expiry goes on")
	}
	// A long run stops in time for the next sweep, or it would itself leave a gap.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	redated := e.config.Store.RedateLedgers(ctx, now)
	return errors.Join(redated, e.config.Store.Expire(ctx, now, e.config.Now, func(expired store.Expired) {
		trail.Log(ctx, e.config.Log, trail.Entry{
			Action: trail.Erase, EvidenceID: expired.ID, At: expired.At, Client: expired.ClientName, Credential: trail.Expiry,
		})
	}))
}
