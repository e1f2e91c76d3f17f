package store

import (
	"context"
	"database/sql"
	"time"
)

// Tally counts completed documents, how many of them came from the cache, and what all were charged.
type Tally struct{ Documents, Cached, Charged int64 }

// Day is a client's usage on one UTC day.
type Day struct {
	Date string // 2006-01-02
	Tally
}

// Usage is a client's usage in total and by day, newest first.
type Usage struct {
	Total Tally
	Days  []Day
}

// Usage returns what a client was charged from one UTC midnight up to another. A zero time sets no bound.
func (s *Store) Usage(ctx context.Context, clientID string, since, until time.Time) (usage Usage, err error) {
	first, last := since.UTC().Format(time.DateOnly), "9999-12-31"
	if !until.IsZero() {
		last = until.UTC().AddDate(0, 0, -1).Format(time.DateOnly)
	}
	usage.Days, err = queryAll(ctx, s.db.reader(), func(day *Day, row *sql.Rows) error {
		return row.Scan(&day.Date, &day.Documents, &day.Cached, &day.Charged)
	}, `SELECT day, documents, cached, charged FROM usage_days
		WHERE client_id = $1 AND day BETWEEN $2 AND $3 ORDER BY day DESC`, clientID, first, last)
	for _, day := range usage.Days {
		usage.Total.Documents += day.Documents
		usage.Total.Cached += day.Cached
		usage.Total.Charged += day.Charged
	}
	return usage, err
}

// charge comes late in its transaction: every commit of a client waits for the lock on its day.
func charge(ctx context.Context, tx session, call *Call, at time.Time) error {
	day := at.UTC().Format(time.DateOnly)
	var cached int64
	for position, item := range call.Items {
		cached += flag(item.Cached)
		_, err := tx.exec(ctx, `
			INSERT INTO charges (call_id, position, client_id, evidence_id, cached, amount, day)
			VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			call.ID, position, call.Key.ClientID, item.ID, flag(item.Cached), call.Price, day)
		if err != nil {
			return err
		}
	}
	_, err := tx.exec(ctx, `
		INSERT INTO usage_days AS u (client_id, day, documents, cached, charged) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (client_id, day) DO UPDATE
		SET documents = u.documents + $3, cached = u.cached + $4, charged = u.charged + $5`,
		call.Key.ClientID, day, len(call.Items), cached, call.Charge())
	return err
}
