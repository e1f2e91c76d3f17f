package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"
)

// RetainedError means that evidence is held, or must still be kept.
type RetainedError struct {
	Held      bool
	KeepUntil time.Time
}

func (e *RetainedError) Error() string {
	if e.Held {
		return "the evidence is under a legal hold"
	}
	return "the evidence must be kept until " + e.KeepUntil.Format(time.RFC3339)
}

func (e *RetainedError) Unwrap() error { return errRetained }

const errRetained = conflict("the evidence is retained")

// Erase removes the PDF, the facts, the reference and the tags for good; the digest, the ledger's entry and the charge
// stay. Erasing twice is harmless. It returns ErrNotFound, ErrPending or a *RetainedError.
//
// Once the erasure is recorded it calls recorded. From then on the sweep finishes it, whatever becomes of this process.
func (s *Store) Erase(ctx context.Context, clientID, id string, now func() time.Time, recorded func(at time.Time)) error {
	evidence, err := s.Evidence(ctx, clientID, id)
	if err != nil {
		return err
	}
	var clock erasureClock
	if !evidence.KeepUntil.IsZero() {
		if clock.trusted, err = s.trustedTime(ctx, now()); err != nil {
			return err
		}
	}
	err = s.db.writeFor(ctx, erasureOf(clientID, evidence.Size), func(tx session) error {
		clock.now = now() // not sooner, or it could date the erasure before the release that allowed it
		return recordErasure(ctx, tx, id, clock)
	})
	if err != nil {
		return err
	}
	recorded(clock.now)
	return errors.Join(s.purge(ctx, id), s.db.scrub(ctx, true))
}

// RepeatErasure makes an erasure again that was made at that time, and that a restored backup does not know of. A hold
// from before it must have been released, but a later one stands. What lies in a bucket is left to the sweep.
func (s *Store) RepeatErasure(ctx context.Context, evidence *Evidence, at time.Time) error {
	if evidence.Status == Pending {
		return ErrPending
	}
	err := s.db.write(ctx, func(tx session) error { return repeatErasure(ctx, tx, evidence, at) })
	if err != nil {
		return err
	}
	if err = s.purge(ctx, evidence.ID); errors.Is(err, errNoBucket) {
		err = nil
	}
	return errors.Join(err, s.db.scrub(ctx, true))
}

func repeatErasure(ctx context.Context, tx session, evidence *Evidence, at time.Time) error {
	if err := release(ctx, tx, evidence.ClientID, evidence.ID, at); err != nil {
		return err
	}
	return recordErasure(ctx, tx, evidence.ID, erasureClock{now: at, trusted: at})
}

// erasureClock is when an erasure is made, and the time up to which keeping dates are sure to have passed.
type erasureClock struct{ now, trusted time.Time }

// mayErase is the condition under which any facts are ever removed, with the trusted time as $2. It stands in the
// statement that locks the evidence's row, so no hold can come between the test and the removal.
const mayErase = `status IN ('completed', 'failed') AND held_at = 0 AND keep_until <= $2`

// markErased erases evidence in the record if it may be erased, and has not been.
func markErased(ctx context.Context, tx session, id string, clock erasureClock) (bool, error) {
	marked, err := tx.exec(ctx, `UPDATE evidence SET status = 'erased', erased_at = $3, due_at = 0
		WHERE id = $1 AND `+mayErase, id, micros(clock.trusted), micros(clock.now))
	if err != nil || marked == 0 {
		return false, err
	}
	return true, removeFacts(ctx, tx, id)
}

// recordErasure is markErased, which says why not.
func recordErasure(ctx context.Context, tx session, id string, clock erasureClock) error {
	marked, err := markErased(ctx, tx, id, clock)
	if err != nil || marked {
		return err
	}
	var status Status
	var retained RetainedError
	err = queryOne(ctx, tx, func(row *sql.Rows) error { return row.Scan(&status, &retained.Held, (*moment)(&retained.KeepUntil)) },
		`SELECT status, held_at > 0, keep_until FROM evidence WHERE id = $1`, id)
	switch {
	case err != nil, status == Erased:
		return err
	case retained.Held, retained.KeepUntil.After(clock.trusted):
		return &retained
	}
	return ErrPending // or it was, or was held, a moment ago
}

// abandon removes the facts of failed evidence that nothing will run again. If it has a hold or a keeping date, that
// is left to expiry, which knows when to doubt the clock.
func abandon(ctx context.Context, tx session, id string) error {
	free, err := queryValue[bool](ctx, tx, `
		UPDATE evidence SET due_at = CASE WHEN status = 'erased' OR `+mayErase+` THEN due_at ELSE keep_until + 1 END
		WHERE id = $1 RETURNING `+mayErase, id, 0)
	if err != nil || !free {
		return err
	}
	return removeFacts(ctx, tx, id)
}

// erasureOf weighs the removal of files of that size. Overwriting rows is as much work as storing them.
func erasureOf(clientID string, bytes int64) clientWrite {
	return clientWrite{flow: flow{erasing, clientID}, bytes: min(bytes, maxInlineBytes)}
}

// removeFacts empties all that holds a user's facts, or was computed from them, and dooms the objects of every attempt.
// The caller then purges and scrubs.
func removeFacts(ctx context.Context, tx session, id string) error {
	var clientID string
	var labels Labels
	err := tx.query(ctx, func(row *sql.Rows) error {
		var stored []byte
		return cmp.Or(row.Scan(&clientID, &stored), labels.decode(stored))
	}, `SELECT e.client_id, s.labels FROM evidence e JOIN submissions s ON s.evidence_id = e.id WHERE e.id = $1`, id)
	if err := cmp.Or(err, labels.forEachTag(ctx, tx, deleteTag, clientID, id)); err != nil {
		return err
	}
	for _, query := range []string{
		`UPDATE evidence SET reference_digest = NULL, fingerprint = NULL, edition = NULL WHERE id = $1`,
		`UPDATE submissions SET reference = NULL, document = NULL, labels = NULL
			WHERE evidence_id = $1 AND (reference IS NOT NULL OR labels IS NOT NULL OR document IS NOT NULL)`,
		`UPDATE pdfs SET warnings = NULL, content = NULL WHERE evidence_id = $1`,
		`UPDATE objects SET state = 'doomed' WHERE evidence_id = $1`,
	} {
		if _, err := tx.exec(ctx, query, id); err != nil {
			return err
		}
	}
	return nil
}
