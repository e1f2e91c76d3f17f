package store

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const longestScrubRest = 100 * time.Millisecond

// scrubs lets erasures share the emptying of the write-ahead log, during which nothing can be written.
type scrubs struct {
	asked atomic.Int64 // counts erasures, each after its commit

	lock     *semaphore.Weighted // guards the rest
	done     int64               // asked, as it stood when the log was last emptied
	blocked  bool                // the last try met a reader
	notUntil time.Time           // leaves four fifths of the time to writes
}

// emptyLog moves the write-ahead log into the database and cuts it to nothing, if it may hold erased facts.
// A long reader, such as a backup, prevents that; the next sweep then tries again.
func (w *groupWriter) emptyLog(ctx context.Context, erasedNow bool) error {
	s := &w.scrubs
	need, giveUp := s.asked.Load(), time.Now()
	if erasedNow {
		need, giveUp = s.asked.Add(1), giveUp.Add(time.Second)
	}
	ctx = context.WithoutCancel(ctx)
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.lock.Release(1)
	for s.done < need {
		if erasedNow && time.Now().After(giveUp) && s.blocked {
			return nil
		}
		time.Sleep(time.Until(s.notUntil))
		if err := w.tryEmptyLog(ctx); err != nil || !erasedNow {
			return err
		}
	}
	return nil
}

func (w *groupWriter) tryEmptyLog(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, err := w.files.check(); err != nil {
		return err
	}
	s, start := &w.scrubs, time.Now()
	covered := s.asked.Load()
	emptied, err := w.checkpoint(ctx)
	if s.blocked = !emptied; emptied {
		s.done = covered
	}
	s.notUntil = time.Now().Add(min(4*time.Since(start), longestScrubRest))
	return err
}

// checkpoint writes the log back and cuts it to nothing, unless a reader is in the way.
func (w *groupWriter) checkpoint(ctx context.Context) (emptied bool, err error) {
	// Writes stand still while this waits for readers, so it waits briefly.
	conn := direct{w.conn}
	if _, err := conn.exec(ctx, "PRAGMA busy_timeout(25)"); err != nil {
		return false, err
	}
	var blocked bool
	err = queryOne(ctx, conn, func(row *sql.Rows) error {
		var logged, moved int64
		return row.Scan(&blocked, &logged, &moved)
	}, "PRAGMA wal_checkpoint(TRUNCATE)")
	_, restoreErr := conn.exec(ctx, "PRAGMA "+busyTimeout)
	return err == nil && !blocked, errors.Join(err, restoreErr)
}
