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

// Writable says why new calls must be refused now, if that is so. It does no I/O: see Check.
func (s *Store) Writable() error {
	if err := s.db.writable(); err != nil {
		return err
	}
	if full := s.full.Load(); full != nil && time.Since(full.at) < fullPause {
		return full.err
	}
	return s.bucketUsable()
}

// Check brings Writable up to date, and saves what it can of lost files. A front calls it each second.
func (s *Store) Check(ctx context.Context) error {
	if err := s.db.check(ctx); err != nil {
		return err
	}
	s.watchBucket(ctx)
	return s.Writable()
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.db.reader().query(ctx, func(*sql.Rows) error { return nil }, `SELECT 1 FROM clients LIMIT 1`)
}

// writeFor is a call's write, and notes whether it found room.
func (s *Store) writeFor(ctx context.Context, by clientWrite, change func(session) error) error {
	err := s.db.writeFor(ctx, by, change)
	if errors.Is(err, ErrFull) {
		s.full.Store(&failedWrite{err, time.Now()})
	} else if err == nil && by.kind == committing && by.bytes > 0 {
		s.full.Store(nil)
	}
	return err
}
