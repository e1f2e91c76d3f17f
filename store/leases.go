package store

import (
	"context"
	"database/sql"

	"vidimus/admission"
)

// Front is a front as the others see it.
type Front struct {
	ID   string
	Beat int64
}

// Unfinished is a pending call, without its items.
type Unfinished struct {
	Key            Key
	FrontID, Lease string
	Load           admission.Load
	Orphan         bool // its front has left or was dismissed
}

// Beat renews all of a front's leases, and returns the other fronts.
func (s *Store) Beat(ctx context.Context, frontID string) ([]Front, error) {
	_, err := s.writeOne(ctx,
		`INSERT INTO fronts AS f (id, beat) VALUES ($1, 1) ON CONFLICT (id) DO UPDATE SET beat = f.beat + 1`, frontID)
	if err != nil {
		return nil, err
	}
	return queryAll(ctx, s.db.reader(), func(front *Front, row *sql.Rows) error { return row.Scan(&front.ID, &front.Beat) },
		`SELECT id, beat FROM fronts WHERE id <> $1`, frontID)
}

// Dismiss ends a front's leases, unless it has beaten since it was seen.
func (s *Store) Dismiss(ctx context.Context, front Front) error {
	_, err := s.writeOne(ctx, `DELETE FROM fronts WHERE id = $1 AND beat = $2`, front.ID, front.Beat)
	return err
}

// Leave gives up a front's leases in good order, so that another takes its calls at once and counts no crash.
func (s *Store) Leave(ctx context.Context, frontID string) error {
	return s.db.write(ctx, func(tx session) error {
		_, err := tx.exec(ctx, `UPDATE calls SET front_id = '', on_trial = 0 WHERE status = 'pending' AND front_id = $1`, frontID)
		if err != nil {
			return err
		}
		_, err = tx.exec(ctx, `DELETE FROM fronts WHERE id = $1`, frontID)
		return err
	})
}

// Backlog lists every pending call, oldest first.
func (s *Store) Backlog(ctx context.Context) ([]Unfinished, error) {
	return queryAll(ctx, s.db.reader(), func(call *Unfinished, row *sql.Rows) error {
		var key []byte
		err := row.Scan(&call.Key.ClientID, &key, &call.FrontID, &call.Lease, &call.Load.Documents, &call.Load.Bytes, &call.Orphan)
		copy(call.Key.Digest[:], key)
		return err
	}, `SELECT client_id, key_digest, front_id, lease, documents, bytes, front_id NOT IN (SELECT id FROM fronts)
		FROM calls WHERE status = 'pending' ORDER BY id`)
}

// TakeOver moves a pending call to a new lease, unless another front was quicker.
func (s *Store) TakeOver(ctx context.Context, from Unfinished, frontID, lease string) (call Call, err error) {
	died := from.FrontID != "" && from.FrontID != frontID
	err = s.db.write(ctx, func(tx session) error {
		err := updateLeased(ctx, tx, &Call{Key: from.Key, Lease: from.Lease},
			`front_id = $4, lease = $5, takeovers = takeovers + $6`, frontID, lease, flag(died))
		if err != nil {
			return err
		}
		return queryOne(ctx, tx, call.scan, `SELECT `+callColumns+` FROM calls WHERE client_id = $1 AND key_digest = $2`,
			from.Key.ClientID, from.Key.Digest[:])
	})
	return call, err
}

// Quarantine notes that a call is about to run by itself, so that a crash now can be laid at its door.
func (s *Store) Quarantine(ctx context.Context, call *Call) error {
	return s.db.write(ctx, func(tx session) error { return updateLeased(ctx, tx, call, `on_trial = 1`) })
}

// updateLeased is the fence: it changes a call only while it is pending under the given lease.
// The assignments' placeholders start at $4.
func updateLeased(ctx context.Context, tx session, call *Call, assignments string, args ...any) error {
	held, err := tx.exec(ctx,
		`UPDATE calls SET `+assignments+` WHERE client_id = $1 AND key_digest = $2 AND lease = $3 AND status = 'pending'`,
		append([]any{call.Key.ClientID, call.Key.Digest[:], call.Lease}, args...)...)
	if err == nil && held == 0 {
		return ErrLeaseLost
	}
	return err
}
