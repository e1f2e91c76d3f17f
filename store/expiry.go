package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"vidimus/internal/backoff"
)

// A sweep that comes more than maxSweepGap from the last, either way, may be on a restored backup that lacks later
// holds, or on a wrong clock. Expiry then waits for expiryPause, in which the operator can put either right.
const (
	maxSweepGap = time.Hour
	expiryPause = 24 * time.Hour
)

const (
	// Calls may have to wait for a step of expiry, so each overwrites only about so many bytes.
	expiryStepBytes = 128 << 10
	// They also wait while SQLite's log is emptied, so a long run does that only so often.
	expiryScrubs = 5 * time.Second
	// For this long a run leaves three quarters of the time to calls. Then being done within a minute counts for more.
	expiryGentleness = 20 * time.Second
)

// BeginSweep notes the time of a sweep, and returns until when expiry is paused. That is zero if it is not.
func (s *Store) BeginSweep(ctx context.Context, now time.Time) (pausedUntil time.Time, err error) {
	const steady = `($1 BETWEEN x.swept_at - $2 AND x.swept_at + $2)`
	err = s.db.write(ctx, func(tx session) error {
		return queryOne(ctx, tx, func(row *sql.Rows) error { return row.Scan((*moment)(&pausedUntil)) }, `
			INSERT INTO expiry AS x (singleton, swept_at, paused_until, trusted_at) VALUES (1, $1, 0, $1)
			ON CONFLICT (singleton) DO UPDATE SET swept_at = $1,
				paused_until = CASE WHEN NOT `+steady+` THEN $3 WHEN x.paused_until > $1 THEN x.paused_until ELSE 0 END,
				trusted_at = CASE WHEN `+steady+` AND x.paused_until <= $1 THEN $1 ELSE x.trusted_at END
			RETURNING paused_until`, now.UnixMicro(), maxSweepGap.Microseconds(), now.Add(expiryPause).UnixMicro())
	})
	return pausedUntil, err
}

// trustedTime is now, unless the sweeps cast doubt on it. Then it is the last time that they did not doubt.
func (s *Store) trustedTime(ctx context.Context, now time.Time) (time.Time, error) {
	var sweptAt, pausedUntil, trustedAt time.Time
	err := s.db.reader().query(ctx, func(row *sql.Rows) error {
		return row.Scan((*moment)(&sweptAt), (*moment)(&pausedUntil), (*moment)(&trustedAt))
	}, `SELECT swept_at, paused_until, trusted_at FROM expiry`)
	doubted := !sweptAt.IsZero() && (!pausedUntil.IsZero() || now.Sub(sweptAt) > maxSweepGap)
	if doubted && trustedAt.Before(now) {
		return trustedAt, err
	}
	return now, err
}

// Expired is evidence that expiry has erased.
type Expired struct {
	ID, ClientName string
	At             time.Time
	size           int64
}

// Expire erases all that is due by a time, and reports each erasure once it is recorded, as dated by now.
// It is for a sweep that is not paused.
func (s *Store) Expire(ctx context.Context, by time.Time, now func() time.Time, report func(Expired)) error {
	start := time.Now()
	unscrubbed, scrubbed := false, start
	for {
		due, err := queryAll(ctx, s.db.reader(), func(e *Expired, row *sql.Rows) error { return row.Scan(&e.ID, &e.ClientName, &e.size) }, `
			SELECT id, (SELECT name FROM clients c WHERE c.id = client_id), size FROM evidence
			WHERE due_at > 0 AND due_at <= $2 AND `+mayErase+` ORDER BY due_at LIMIT $1`, sweepStep, micros(by))
		for rest := due; len(rest) > 0 && err == nil; unscrubbed = true {
			began := time.Now()
			if rest, err = s.expireStep(ctx, rest, by, now, report); err == nil && len(rest) > 0 && began.Sub(start) < expiryGentleness {
				err = backoff.Sleep(ctx, 3*time.Since(began))
			}
		}
		_ = eachAtOnce(due, func(e Expired) error { return s.purge(ctx, e.ID) }) // or Sweep does it, and tells why not
		done := err != nil || len(due) == 0
		if unscrubbed && (done || time.Since(scrubbed) > expiryScrubs) {
			err = errors.Join(err, s.db.scrub(ctx, true))
			unscrubbed, scrubbed = false, time.Now()
		}
		if done || err != nil {
			return err
		}
	}
}

// expireStep erases the first few in one transaction.
func (s *Store) expireStep(ctx context.Context, due []Expired, by time.Time, now func() time.Time, report func(Expired)) (rest []Expired, err error) {
	count, bytes := 0, int64(0)
	for ; count < len(due) && bytes < expiryStepBytes; count++ {
		bytes += due[count].size + changeBytes
	}
	var erased []Expired
	// Expiry has one share of the writer, as if it were a client.
	err = s.db.writeFor(ctx, erasureOf("", bytes), func(tx session) error {
		erased = erased[:0]
		for _, evidence := range due[:count] {
			// Another front's sweep, or a hold, may have come first.
			evidence.At = now()
			marked, err := markErased(ctx, tx, evidence.ID, erasureClock{now: evidence.At, trusted: by})
			if err != nil {
				return err
			}
			if marked {
				erased = append(erased, evidence)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, evidence := range erased {
		report(evidence)
	}
	return due[count:], nil
}
