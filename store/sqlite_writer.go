package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

var errClosed = errors.New("the database is closed")

// groupWriter is SQLite's one writer. Changes that arrive together share a transaction and its sync.
type groupWriter struct {
	arrivals chan *change
	stop     chan struct{}
	stopped  chan struct{}

	scrubs scrubs

	mu   sync.Mutex // guards the connection
	conn *sql.Conn
	tx   *prepared
}

type change struct {
	clientWrite
	start int64 // see writeQueue
	apply func(session) error
	err   error
	done  chan struct{}
}

func startGroupWriter(ctx context.Context, pool *sql.DB) (*groupWriter, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	w := &groupWriter{
		arrivals: make(chan *change), stop: make(chan struct{}), stopped: make(chan struct{}),
		scrubs: scrubs{lock: semaphore.NewWeighted(1)}, conn: conn, tx: &prepared{on: conn},
	}
	w.scrubs.asked.Store(1) // a crash may have come between an erasure and its scrub
	go w.run()
	return w, nil
}

func (w *groupWriter) write(ctx context.Context, by clientWrite, apply func(session) error) error {
	c := &change{clientWrite: by, apply: apply, done: make(chan struct{})}
	select {
	case w.arrivals <- c:
		<-c.done
		return c.err
	case <-w.stop:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *groupWriter) run() {
	defer close(w.stopped)
	var queue writeQueue
	for {
		if len(queue.waiting) == 0 {
			select {
			case first := <-w.arrivals:
				queue.add(first)
			case <-w.stop:
				return
			}
		}
		w.gather(&queue)
		group := queue.next()
		w.mu.Lock()
		w.commit(group)
		w.mu.Unlock()
		for _, c := range group {
			close(c.done)
		}
	}
}

// gather lets the goroutines that are ready run first, and takes their changes too. It never waits on an idle service.
func (w *groupWriter) gather(queue *writeQueue) {
	for yielded := false; ; {
		select {
		case next := <-w.arrivals:
			queue.add(next)
		default:
			if yielded {
				return
			}
			runtime.Gosched()
			yielded = true
		}
	}
}

// commit leaves each change's outcome in it. When one fails, each is tried alone, so that it fails alone.
func (w *groupWriter) commit(group []*change) {
	err := w.transact(group)
	if err == nil {
		return
	}
	for i, c := range group {
		if len(group) > 1 && !errors.Is(err, ErrInDoubt) && !hasCode(err, codes.SQLITE_BUSY) {
			w.commit(group[i : i+1])
		} else {
			c.err = err
		}
	}
}

func (w *groupWriter) transact(group []*change) (err error) {
	ctx := context.Background()
	if _, err := w.tx.exec(ctx, "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_, _ = w.tx.exec(ctx, "ROLLBACK") // after some errors SQLite has done so already
		}
		if isFull(err) {
			err = fmt.Errorf("%w: %w", ErrFull, err)
		}
	}()
	for _, c := range group {
		c.err = c.apply(w.tx)
		if _, harmless := errors.AsType[conflict](c.err); c.err != nil && !harmless {
			return c.err
		}
	}
	_, err = w.tx.exec(ctx, "COMMIT")
	// A log that could not be written holds no commit. One that could not be synced may.
	if err != nil && !isFull(err) {
		return fmt.Errorf("%w: %w", ErrInDoubt, err)
	}
	return err
}

// isFull also covers a quota or a limit on file size, which SQLite reports as a failed write.
func isFull(err error) bool {
	return hasCode(err, codes.SQLITE_FULL) || hasCode(err, codes.SQLITE_IOERR_WRITE)
}

func hasCode(err error, code int) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code() == code
}

func (w *groupWriter) close() error {
	close(w.stop)
	<-w.stopped
	w.mu.Lock()
	defer w.mu.Unlock()
	return errors.Join(w.tx.close(), w.conn.Close())
}
