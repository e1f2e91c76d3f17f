package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// Calls share transactions with the sweep, so each step is small.
	sweepStep = 200
	// What cannot be undone waits until this many sweeps in a row agree on it: ten minutes of them.
	sweepsToAgree = 40
	// No token lives, and no webhook is put off, for nearly this long.
	farAhead = 2 * time.Hour
)

// clockReadings are the times of the latest sweeps. One of them may be wrong.
type clockReadings struct {
	mu     sync.Mutex
	micros []int64
}

// add returns the bounds of the readings. The earliest is 0 until there are enough.
func (c *clockReadings) add(now time.Time) (earliest, latest int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.micros = append(c.micros[max(0, len(c.micros)-sweepsToAgree+1):], now.UnixMicro())
	if len(c.micros) == sweepsToAgree {
		earliest = slices.Min(c.micros)
	}
	return earliest, slices.Max(c.micros)
}

// Sweep deletes the tokens, links and keys that have expired, the facts of failed calls with their keys, and the objects
// and brands that nothing keeps. Tokens, links and keys stop counting at their expiry, swept or not.
// It also repairs what a clock that ran ahead has dated in the far future.
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	earliest, latest := s.sweeps.add(now)
	future := latest + farAhead.Microseconds()
	for _, step := range []struct {
		query  string
		micros int64
	}{
		{`DELETE FROM tokens WHERE digest IN (SELECT digest FROM tokens WHERE expires_at <= $1 LIMIT $2)`, earliest},
		{`DELETE FROM tokens WHERE digest IN (SELECT digest FROM tokens WHERE expires_at > $1 LIMIT $2)`, future},
		{`DELETE FROM links WHERE digest IN (SELECT digest FROM links WHERE expires_at <= $1 LIMIT $2)`, earliest},
		{`UPDATE outbox SET due_at = 0 WHERE id IN (SELECT o.id FROM clients c CROSS JOIN outbox o
			WHERE o.client_id = c.id AND o.due_at > $1 LIMIT $2)`, future},
		// A key deleted early would be charged again. The outer test spares one that was bound anew while this waited for its row.
		{`DELETE FROM calls WHERE expires_at <= $1 AND (client_id, key_digest) IN (SELECT client_id, key_digest FROM calls
			WHERE status <> 'pending' AND status <> 'failed' AND expires_at <= $1 LIMIT $2)`, earliest},
		// A wrong clock can at worst fail a write, which is then tried again.
		{expireObjects("<="), now.UnixMicro()},
		{expireObjects(">"), future},
	} {
		if err := repeatWhileFull(ctx, s, step.query, step.micros, sweepStep); err != nil {
			return err
		}
	}
	if err := s.sweepBrands(ctx, now); err != nil {
		return err
	}
	forgotten, err := s.sweepFailed(ctx, now)
	if err != nil {
		return err
	}
	purged, err := s.sweepObjects(ctx)
	return errors.Join(err, s.db.scrub(ctx, forgotten || purged))
}

// repeatWhileFull runs a statement that changes at most $2 rows, until it changes fewer.
func repeatWhileFull[Bound int64 | string](ctx context.Context, s *Store, statement string, bound Bound, limit int64) (err error) {
	for changed := limit; changed == limit && err == nil; {
		changed, err = s.writeOne(ctx, statement, bound, limit)
	}
	return err
}

func expireObjects(comparison string) string {
	return `UPDATE objects SET state = 'doomed', expires_at = 0 WHERE state <> 'kept' AND (evidence_id, name) IN (
		SELECT evidence_id, name FROM objects WHERE state <> 'kept' AND expires_at <> 0 AND expires_at ` + comparison + ` $1 LIMIT $2)`
}

// sweepFailed need not doubt the clock: a failed call was never charged, and its caller has to send it again anyway.
func (s *Store) sweepFailed(ctx context.Context, now time.Time) (bool, error) {
	for swept := false; ; swept = true {
		var call Call
		// The test for pending is the one by which SQLite knows the index.
		err := queryOne(ctx, s.db.reader(), call.scan, `SELECT `+callColumns+` FROM calls
			WHERE status <> 'pending' AND status = 'failed' AND expires_at <= $1 LIMIT 1`, now.UnixMicro())
		if errors.Is(err, ErrNotFound) {
			return swept, nil
		} else if err != nil {
			return swept, err
		}
		err = s.db.writeFor(ctx, erasureOf(call.Key.ClientID, call.Load.Bytes), func(tx session) error {
			_, err := forgetFailedCall(ctx, tx, call.Key, now)
			return err
		})
		if err != nil {
			return swept, err
		}
	}
}

// forgetFailedCall deletes the key's call with its facts, if it has failed and expired. Nothing could run it again.
func forgetFailedCall(ctx context.Context, tx session, key Key, now time.Time) (forgotten bool, err error) {
	var call Call
	err = queryOne(ctx, tx, call.scan, `
		DELETE FROM calls WHERE client_id = $1 AND key_digest = $2 AND status = 'failed' AND expires_at <= $3 RETURNING `+callColumns,
		key.ClientID, key.Digest[:], now.UnixMicro())
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	for _, item := range call.Items {
		if err == nil && !item.Cached {
			err = abandon(ctx, tx, item.ID)
		}
	}
	return true, err
}

// forgetKeylessFailures removes the facts that format 1 kept after it had deleted their failed call.
func forgetKeylessFailures(ctx context.Context, tx session) error {
	calls, err := queryAll(ctx, tx, (*Call).scan, `SELECT `+callColumns+` FROM calls WHERE status = 'failed'`)
	if err != nil {
		return err
	}
	keyed := map[string]bool{}
	for _, call := range calls {
		for _, item := range call.Items {
			keyed[item.ID] = true
		}
	}
	failed, err := queryAll(ctx, tx, scanValue[string], `SELECT id FROM evidence WHERE status = 'failed'`)
	for _, id := range failed {
		if err == nil && !keyed[id] {
			err = removeFacts(ctx, tx, id)
		}
	}
	return err
}
