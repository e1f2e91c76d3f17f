package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"slices"
	"sync"
)

var errReadOnly = errors.New("the database was opened for reading only")

type sqlite struct {
	dir      dataDir
	readPool *sql.DB
	reads    *prepared
	writer   *groupWriter   // nil for Read
	files    *servedFiles   // nil but for Serve
	unlocked os.FileInfo    // the database as it was opened, if that was without locks
	closers  []func() error // in the order of opening
}

func (s *sqlite) reader() session {
	if err := s.files.err(); err != nil {
		return failing{err}
	}
	return s.reads
}

func (s *sqlite) write(ctx context.Context, change func(session) error) error {
	return s.writeFor(ctx, clientWrite{}, change)
}

func (s *sqlite) writeFor(ctx context.Context, by clientWrite, change func(session) error) error {
	if s.writer == nil {
		return errReadOnly
	}
	if err := s.files.err(); err != nil {
		return err // without waiting for the salvage
	}
	return s.writer.write(ctx, by, change)
}

func (s *sqlite) snapshot(ctx context.Context, view func(session) error) error {
	conn, err := s.readPool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return snapshot(ctx, conn, view)
}

func (s *sqlite) scrub(ctx context.Context, erasedNow bool) error {
	return s.writer.emptyLog(ctx, erasedNow)
}

func (s *sqlite) writable() error {
	if err := s.files.err(); err != nil || s.files == nil || !s.writer.reserve.diskFull.Load() {
		return err
	}
	return s.writer.reserve.errFull()
}

func (s *sqlite) check(ctx context.Context) error { return s.writer.check(ctx) }

func (s *sqlite) requireNoFront(context.Context) error {
	lock, err := lockDataDir(s.dir)
	if err != nil {
		return err
	}
	return lock.Close()
}

func (s *sqlite) onClose(closer func() error) { s.closers = append(s.closers, closer) }

func (s *sqlite) close() (err error) {
	if _, err := s.files.check(); errors.Is(err, ErrFilesLost) && s.files.lost.Load().overwritten {
		return nil // closing would write our log into a file that is no longer ours
	}
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	s.closers = nil
	return err
}

// failing is a session whose every statement gives the same error.
type failing struct{ err error }

func (f failing) exec(context.Context, string, ...any) (int64, error) { return 0, f.err }

func (f failing) query(context.Context, func(*sql.Rows) error, string, ...any) error { return f.err }

// prepared is a session that compiles each statement once. Its statements are short and local, so they
// run without a context: watching one would cost a goroutine each time.
type prepared struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	statements sync.Map // query text → *sql.Stmt
}

func (p *prepared) statement(query string) (*sql.Stmt, error) {
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := p.on.PrepareContext(context.Background(), query)
	if err != nil {
		return nil, err
	}
	if known, raced := p.statements.LoadOrStore(query, statement); raced {
		return known.(*sql.Stmt), statement.Close()
	}
	return statement, nil
}

func (p *prepared) exec(_ context.Context, query string, args ...any) (int64, error) {
	statement, err := p.statement(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (p *prepared) query(_ context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	statement, err := p.statement(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	return eachRow(rows, each)
}

func (p *prepared) close() (err error) {
	for _, statement := range p.statements.Range {
		err = errors.Join(err, statement.(*sql.Stmt).Close())
	}
	return err
}
