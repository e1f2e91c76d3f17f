package store

import (
	"context"
	"database/sql"
	"errors"
	"sort"
	"time"

	"vidimus/ledger"
)

// ErrLedgerAhead means that a clock which was wrong has dated a ledger in the future, so that no period of it can be told.
var ErrLedgerAhead = errors.New("the ledger is dated over an hour ahead of this clock, until expiry's sweep trusts the clock and puts that right")

// Span is the entries that a client's ledger gained in a period. Without any, Last is one less than First.
type Span struct {
	Since, Until  time.Time // Since <= an entry's commit < Until
	First, Last   int64
	Before, After ledger.Chain // the chains of the entries First-1 and Last
}

// FixSpan finds the entries of a period; a zero until sets no bound. The span's period ends now at the latest, and is
// closed: not even a commit that is under way, or a front whose clock is behind, can add an entry to it.
func (s *Store) FixSpan(ctx context.Context, clientID string, since, until, now time.Time) (span Span, err error) {
	if until.IsZero() {
		until = endOfTime
	}
	since, until = since.Truncate(time.Microsecond), until.Truncate(time.Microsecond) // as the span will state them
	earlier := func(a, b time.Time) time.Time {
		return time.UnixMicro(max(min(a.UnixMicro(), b.UnixMicro()), time.Time{}.UnixMicro())).UTC()
	}
	var head ledgerHead
	err = s.db.write(ctx, func(tx session) (err error) {
		span.Until = earlier(until, now)
		if head, err = lockLedger(ctx, tx, clientID, span.Until); err != nil {
			return err
		}
		// The period takes in what was committed while this waited, or the next period would hold that again.
		if last := time.UnixMicro(head.at + 1); last.Sub(now) < idMaxLead {
			span.Until = earlier(until, last)
			_, err = lockLedger(ctx, tx, clientID, span.Until)
		}
		return err
	})
	if err != nil {
		return span, err
	}
	if head.at > now.Add(maxSweepGap).UnixMicro() {
		return span, ErrLedgerAhead
	}
	before, beforeErr := lastEntryBefore(ctx, s.db.reader(), clientID, head.number, earlier(since, span.Until))
	last, err := lastEntryBefore(ctx, s.db.reader(), clientID, head.number, span.Until)
	span.Since, span.First, span.Before, span.Last, span.After = earlier(since, span.Until), before.number+1, before.chain, last.number, last.chain
	return span, errors.Join(beforeErr, err)
}

// lastEntryBefore looks among so many entries. Commit times never fall, so a binary search needs no index of its own.
func lastEntryBefore(ctx context.Context, db session, clientID string, entries int64, bound time.Time) (last ledgerHead, err error) {
	sort.Search(int(entries), func(n int) bool {
		entry := ledgerHead{number: int64(n) + 1}
		if err == nil {
			err = queryOne(ctx, db, func(row *sql.Rows) error { return row.Scan(&entry.at, (*storedChain)(&entry.chain)) },
				`SELECT committed_at, chain FROM evidence WHERE client_id = $1 AND number > 0 AND number = $2`, clientID, entry.number)
		}
		if entry.at < bound.UnixMicro() {
			last = entry
		}
		return entry.at >= bound.UnixMicro()
	})
	if errors.Is(err, ErrNotFound) {
		err = errors.New("the ledger has a gap: run 'vidimus audit'")
	}
	return last, err
}

// RedateLedgers gives the time now to the entries that a clock far ahead has dated, with all that followed them.
// No chain covers those dates, and no export has been made by them. It is for a sweep that is not paused.
func (s *Store) RedateLedgers(ctx context.Context, now time.Time) error {
	future := now.Add(maxSweepGap)
	clients, err := queryAll(ctx, s.db.reader(), scanValue[string], `SELECT client_id FROM ledgers l WHERE not_before > $1`, future.UnixMicro())
	for _, clientID := range clients {
		for done := false; !done && err == nil; {
			err = s.db.write(ctx, func(tx session) (err error) {
				done, err = redateStep(ctx, tx, clientID, now, future)
				return err
			})
		}
	}
	return err
}

// redateStep takes the earliest first, so that the times never fall.
func redateStep(ctx context.Context, tx session, clientID string, now, future time.Time) (done bool, err error) {
	head, err := lockLedger(ctx, tx, clientID, now)
	if err != nil {
		return false, err
	}
	sound, err := lastEntryBefore(ctx, tx, clientID, head.number, future)
	if err != nil {
		return false, err
	}
	at := max(sound.at, now.UnixMicro())
	changed, err := tx.exec(ctx, `UPDATE evidence SET committed_at = $2 WHERE client_id = $1 AND number > 0 AND number BETWEEN $3 AND $4`,
		clientID, at, sound.number+1, sound.number+sweepStep)
	if done = changed < sweepStep; done && err == nil {
		_, err = tx.exec(ctx, `UPDATE ledgers SET not_before = $2 WHERE client_id = $1`, clientID, at)
	}
	return done, err
}
