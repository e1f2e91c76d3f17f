package store

import (
	"cmp"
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

	mu   sync.Mutex // guards the connection and the reserve
	conn *sql.Conn
	tx   *prepared
	// Only a front has these.
	files   *servedFiles
	reserve *reserve
}

type change struct {
	clientWrite
	start int64 // see writeQueue
	apply func(session) error
	err   error
	done  chan struct{}
}

func newGroupWriter() *groupWriter {
	return &groupWriter{
		arrivals: make(chan *change), stop: make(chan struct{}), stopped: make(chan struct{}),
		scrubs: scrubs{lock: semaphore.NewWeighted(1)},
	}
}

// start needs the connection.
func (w *groupWriter) start() {
	w.tx = &prepared{on: w.conn}
	w.scrubs.asked.Store(1) // a crash may have come between an erasure and its scrub
	go w.run()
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
		if w.files == nil {
			w.commit(group)
		} else if err := w.commitIfRoom(context.Background(), group); err != nil {
			for _, c := range group {
				c.err = err
			}
		}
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
	if len(group) == 0 {
		return
	}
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

func (w *groupWriter) check(ctx context.Context) error {
	if w == nil || w.files == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	ctx = context.WithoutCancel(ctx) // an interrupted connection is closed
	w.reserve.recount()
	err := w.commitIfRoom(ctx, nil)
	if salvageErr := w.salvage(ctx); salvageErr != nil {
		return fmt.Errorf("%w; do not stop the service, since they could not be saved yet: %w", err, salvageErr)
	}
	return cmp.Or(w.files.err(), err)
}

func (w *groupWriter) close() error {
	close(w.stop)
	<-w.stopped
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.files == nil {
		return w.tx.close()
	}
	return errors.Join(w.stopServing(context.Background()), w.tx.close())
}
