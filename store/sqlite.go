package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"vidimus/internal/durable"
)

// FileName is the embedded database's name in the data folder.
const FileName = "vidimus.db"

const (
	busyTimeout = "busy_timeout(10000)"
	pageBytes   = 8 << 10
)

type sqlite struct {
	readPool *sql.DB
	reads    *prepared
	writer   *groupWriter
}

// Exists reports whether dataDir holds an embedded database.
func Exists(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, FileName))
	return err == nil
}

// Occupy makes this process the only front of an embedded installation, until it calls release or dies.
func Occupy(dataDir string) (release func() error, err error) {
	lock := flock.New(filepath.Join(dataDir, "serve.lock"))
	free, err := lock.TryLock()
	if err == nil && !free {
		err = fmt.Errorf("another vidimus is serving from %s: stop it first (several fronts need --redis and --database)", dataDir)
	}
	return lock.Unlock, err
}

func openSQLite(ctx context.Context, dataDir string) (*sqlite, error) {
	path, err := filepath.Abs(filepath.Join(dataDir, FileName))
	if err != nil {
		return nil, err
	}
	if err := prepareSQLite(ctx, path); err != nil {
		return nil, err
	}
	// FULL syncs the log at each commit, and macOS needs fullfsync for a sync to reach the disk.
	// secure_delete overwrites what is removed; temporary data stays in memory for the same reason.
	writePool, err := sqlitePool(path, 1, "synchronous(FULL)", "fullfsync(1)", "secure_delete(1)", "temp_store(MEMORY)",
		"journal_size_limit(67108864)", "cache_size(-8192)")
	if err != nil {
		return nil, err
	}
	readPool, err := sqlitePool(path, 2+2*runtime.GOMAXPROCS(0), "query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writePool.Close())
	}
	writer, err := startGroupWriter(ctx, writePool)
	if err != nil {
		return nil, errors.Join(err, writePool.Close(), readPool.Close())
	}
	return &sqlite{readPool: readPool, reads: &prepared{on: readPool}, writer: writer}, nil
}

// prepareSQLite creates the folder and the database, private to their owner, and migrates it.
func prepareSQLite(ctx context.Context, path string) (err error) {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "migrate.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	if !Exists(dir) {
		// SQLite gives its log files the mode of this one.
		if err := errors.Join(durable.WriteFile(path, nil, 0o600), durable.Sync(filepath.Dir(dir))); err != nil {
			return err
		}
	}
	pool, err := sqlitePool(path, 1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	if _, err := pool.ExecContext(ctx, fmt.Sprintf("PRAGMA page_size(%d)", pageBytes)); err != nil {
		return err
	}
	if err := migrate(ctx, pool, goose.DialectSQLite3, strings.NewReplacer()); err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

func sqlitePool(path string, connections int, pragmas ...string) (*sql.DB, error) {
	source := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{"_pragma": append(pragmas, busyTimeout)}.Encode()}
	pool, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}

func (s *sqlite) reader() session { return s.reads }

func (s *sqlite) write(ctx context.Context, change func(session) error) error {
	return s.writer.write(ctx, turn{}, change)
}

func (s *sqlite) writeInTurn(ctx context.Context, turn turn, change func(session) error) error {
	return s.writer.write(ctx, turn, change)
}

func (s *sqlite) snapshot(ctx context.Context, view func(session) error) error {
	return snapshot(ctx, s.readPool, view)
}

func (s *sqlite) scrub(ctx context.Context, erasedNow bool) error {
	return s.writer.emptyLog(ctx, erasedNow)
}

func (s *sqlite) close() error { return errors.Join(s.readPool.Close(), s.writer.close()) }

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
