package store

import (
	"context"
	"time"
)

// Calls share transactions with the sweep, so each step is small.
const sweepStep = 200

// Sweep deletes the tokens and keys that have expired. They stop counting at their expiry, swept or not.
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	for _, query := range []string{
		`DELETE FROM tokens WHERE digest IN (SELECT digest FROM tokens WHERE expires_at <= $1 LIMIT $2)`,
		// The outer test spares a key that was bound anew while this statement waited for its row.
		`DELETE FROM calls WHERE expires_at <= $1 AND (client_id, key_digest) IN
			(SELECT client_id, key_digest FROM calls WHERE status <> 'pending' AND expires_at <= $1 LIMIT $2)`,
	} {
		for deleted := int64(sweepStep); deleted == sweepStep; {
			var err error
			if deleted, err = s.writeOne(ctx, query, now.UnixMicro(), sweepStep); err != nil {
				return err
			}
		}
	}
	return s.db.scrub(ctx, false)
}
