package store

import (
	"cmp"
	"context"
	"time"
)

// Retention is how long evidence must be kept, and when it is to go. A zero time sets no bound.
type Retention struct {
	KeepUntil, EraseAfter time.Time
}

// IsZero reports whether there is neither date.
func (r Retention) IsZero() bool { return r.KeepUntil.IsZero() && r.EraseAfter.IsZero() }

// dueAt is when expiry may erase the evidence, or 0 for never.
func (r Retention) dueAt() int64 {
	if r.EraseAfter.IsZero() {
		return 0
	}
	return max(micros(r.EraseAfter), micros(r.KeepUntil))
}

// RetentionAt applies the client's defaults to what a document accepted now asks for. It can only lengthen the keeping.
func (c *Client) RetentionAt(now time.Time, asked Retention) Retention {
	now = now.UTC().Truncate(time.Microsecond)
	if keep := now.AddDate(0, 0, c.KeepDays); c.KeepDays > 0 && keep.After(asked.KeepUntil) {
		asked.KeepUntil = keep
	}
	if c.EraseAfterDays > 0 && asked.EraseAfter.IsZero() {
		asked.EraseAfter = now.AddDate(0, 0, c.EraseAfterDays)
	}
	return asked
}

// heldTag is the tag by which held evidence is listed.
const heldTag = ""

// Hold keeps evidence from being erased until its release, and replaces any earlier reason. The evidence's row decides
// a race with an erasure: whichever changes it first wins, and if that is the erasure, Hold returns ErrErased.
func (s *Store) Hold(ctx context.Context, clientID, id, reason string, now time.Time) error {
	return s.changeHold(ctx, clientID, id, func(tx session) error {
		held, err := tx.exec(ctx, `UPDATE evidence SET held_at = $2 WHERE id = $1 AND status <> 'erased'`, id, micros(now))
		if err != nil || held == 0 {
			return cmp.Or(err, ErrErased)
		}
		if err := forgetHold(ctx, tx, clientID, id); err != nil {
			return err
		}
		if _, err = tx.exec(ctx, insertTag, clientID, digest(heldTag), id); err == nil && reason != "" {
			_, err = tx.exec(ctx, `INSERT INTO hold_reasons (evidence_id, reason) VALUES ($1, $2)`, id, []byte(reason))
		}
		return err
	})
}

// Release ends a hold. Releasing what is not held, or is erased, is harmless.
func (s *Store) Release(ctx context.Context, clientID, id string) error {
	return s.changeHold(ctx, clientID, id, func(tx session) error { return release(ctx, tx, clientID, id, endOfTime) })
}

// RepeatRelease is Release for one that was made at that time. A hold that was placed later stays.
func (s *Store) RepeatRelease(ctx context.Context, clientID, id string, at time.Time) error {
	return s.changeHold(ctx, clientID, id, func(tx session) error { return release(ctx, tx, clientID, id, at) })
}

func (s *Store) changeHold(ctx context.Context, clientID, id string, change func(session) error) error {
	if _, err := s.Evidence(ctx, clientID, id); err != nil {
		return err
	}
	return s.db.writeFor(ctx, erasureOf(clientID, 0), change) // which a full disk does not refuse
}

func release(ctx context.Context, tx session, clientID, id string, at time.Time) error {
	released, err := tx.exec(ctx, `UPDATE evidence SET held_at = 0 WHERE id = $1 AND held_at BETWEEN 1 AND $2`, id, micros(at))
	if err != nil || released == 0 {
		return err
	}
	return forgetHold(ctx, tx, clientID, id)
}

func forgetHold(ctx context.Context, tx session, clientID, id string) error {
	if _, err := tx.exec(ctx, deleteTag, clientID, digest(heldTag), id); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `UPDATE hold_reasons SET reason = NULL WHERE evidence_id = $1 AND reason IS NOT NULL`, id)
	return err
}
