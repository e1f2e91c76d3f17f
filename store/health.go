package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// New calls are refused for this long after a call's write found no room, or a nearly full disk would go on taking
// their documents but not their PDFs. A commit is tried again sooner, and so prolongs it for as long as it fails.
const fullPause = 10 * time.Second

type failedWrite struct {
	err error
	at  time.Time
}

// Writable says why new calls must be refused now, if that is so. It does no I/O.
func (s *Store) Writable() error {
	if full := s.full.Load(); full != nil && time.Since(full.at) < fullPause {
		return full.err
	}
	return nil
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.db.reader().query(ctx, func(*sql.Rows) error { return nil }, `SELECT 1 FROM clients LIMIT 1`)
}

// noteFull passes on the outcome of a call's write.
func (s *Store) noteFull(err error) error {
	if errors.Is(err, ErrFull) {
		s.full.Store(&failedWrite{err, time.Now()})
	}
	return err
}
