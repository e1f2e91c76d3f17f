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

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"vidimus/internal/durable"
)

const (
	busyTimeout = "busy_timeout(10000)"
	pageBytes   = 8 << 10
	// Every write waits for a checkpoint, so the log is kept short. But a longer one writes a busy page back less often.
	logBytes = 8 << 20
)

func openSQLite(ctx context.Context, access Access, path string) (_ *sqlite, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	s := &sqlite{dir: dataDir(path)}
	if err := s.dir.check(access); err != nil {
		return nil, err
	}
	open := s.openToWrite
	if access == Read {
		open = s.openToRead
	}
	if err := open(ctx, access); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// openToRead needs no right to write, and leaves no file behind.
func (s *sqlite) openToRead(ctx context.Context, _ Access) (err error) {
	if _, err := s.dir.checkLog(); err != nil {
		return err
	}
	options := url.Values{"mode": {"ro"}}
	// Without a log the file is whole and nobody has it open. SQLite would make the log, unless told that the file cannot change.
	if !s.dir.has(logName) {
		options.Set("immutable", "1")
	} else if !s.dir.has(indexName) {
		options.Set("vfs", "unix-none")
		options.Set("_pragma", "locking_mode(EXCLUSIVE)") // which keeps the log's index in memory
	}
	if len(options) > 1 {
		if s.unlocked, err = os.Stat(s.dir.path(FileName)); err != nil {
			return err
		}
		s.onClose(s.checkUnchanged)
	}
	if err := s.openReaders(ctx, options, 1); err != nil {
		return err
	}
	_, err = s.format(ctx, s.readPool)
	return err
}

// checkUnchanged reports whether what was read without SQLite's locks can be trusted.
func (s *sqlite) checkUnchanged() error {
	if s.unlocked == nil {
		return nil
	}
	now, err := os.Stat(s.dir.path(FileName))
	if err == nil && (!now.ModTime().Equal(s.unlocked.ModTime()) || now.Size() != s.unlocked.Size()) {
		err = fmt.Errorf("a service was started on %s while it was being read: run this again", s.dir)
	}
	return err
}

func (s *sqlite) openToWrite(ctx context.Context, access Access) error {
	if err := os.MkdirAll(string(s.dir), 0o700); err != nil {
		return err
	}
	defer s.dir.giveToOwner()
	// One process opens at a time, so that a command which holds the front's lock to migrate is not taken for a front.
	opening := flock.New(s.dir.path(migrateLock))
	if err := opening.Lock(); err != nil {
		return err
	}
	defer opening.Close()
	if !s.dir.has(FileName) {
		if err := createSQLite(ctx, s.dir); err != nil {
			return err
		}
	}
	if access.exclusive() {
		lock, err := lockDataDir(s.dir)
		if err != nil {
			return fmt.Errorf("%w (several fronts need --redis and --database)", err)
		}
		s.onClose(lock.Close)
	}
	if err := s.openWriter(ctx, access); err != nil {
		return err
	}
	return s.openReaders(ctx, url.Values{"mode": {"rw"}, "_pragma": {"query_only(1)"}}, 2+2*runtime.GOMAXPROCS(0))
}

func (s *sqlite) openWriter(ctx context.Context, access Access) error {
	found, err := s.dir.checkLog()
	if err != nil {
		return err
	}
	file, err := os.Open(s.dir.path(FileName))
	if err != nil {
		return err
	}
	s.onClose(file.Close)
	w, logLimit := newGroupWriter(), int64(logBytes)
	if access == Serve {
		w.reserve = newReserve(s.dir)
		logLimit = min(logLimit, w.reserve.size/4) // or the reserve could not pay for writing it back
	}
	// FULL syncs the log at each commit, and macOS needs fullfsync for a sync to reach the disk.
	// secure_delete overwrites what is removed; temporary data stays in memory for the same reason.
	pool, err := sqlitePool(s.dir.path(FileName), 1, url.Values{"mode": {"rw"}, "_pragma": {
		"synchronous(FULL)", "fullfsync(1)", "secure_delete(1)", "temp_store(MEMORY)", "journal_size_limit(67108864)",
		"cache_size(-8192)", fmt.Sprintf("wal_autocheckpoint(%d)", logLimit/pageBytes),
	}})
	if err != nil {
		return err
	}
	s.onClose(pool.Close)
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(keepLog(conn, found.inUse() || access == Serve), conn.Close()); err != nil {
		return err
	}
	if err := s.upgrade(ctx, access, pool); err != nil {
		return err
	}
	if err := splitWholePDFs(ctx, pool); err != nil {
		return err
	}
	if !found.logged {
		// A backup is whole, although it has copied the mark of the front that was running.
		if _, err := pool.ExecContext(ctx, "PRAGMA user_version = 0; PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
	}
	if w.conn, err = pool.Conn(ctx); err != nil {
		return err
	}
	s.onClose(w.conn.Close)
	if access == Serve {
		if w.files, err = w.watchFiles(ctx, s.dir, file); err != nil {
			return err
		}
	}
	s.writer, s.files = w, w.files
	w.start()
	s.onClose(w.close)
	return w.check(ctx)
}

// openReaders opens every connection now. One opened later might find other files under the same names.
func (s *sqlite) openReaders(ctx context.Context, options url.Values, connections int) (err error) {
	if s.readPool, err = sqlitePool(s.dir.path(FileName), connections, options); err != nil {
		return err
	}
	s.reads = &prepared{on: s.readPool}
	s.onClose(s.readPool.Close)
	for range connections {
		conn, err := s.readPool.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		if _, err := conn.ExecContext(ctx, "PRAGMA schema_version"); err != nil {
			return err
		}
	}
	return nil
}

// createSQLite names the database last, so that an empty file of that name is always a fault.
func createSQLite(ctx context.Context, dir dataDir) error {
	// SQLite gives its log files the mode of this one.
	if err := durable.WriteFile(dir.path(newName), nil, 0o600); err != nil {
		return err
	}
	pool, err := sqlitePool(dir.path(newName), 1,
		url.Values{"_pragma": {fmt.Sprintf("page_size(%d)", pageBytes), "journal_mode(MEMORY)", "synchronous(OFF)"}})
	if err != nil {
		return err
	}
	if err := errors.Join(migrateSQLite(ctx, pool), pool.Close(), durable.Sync(dir.path(newName))); err != nil {
		return err
	}
	return errors.Join(os.Rename(dir.path(newName), dir.path(FileName)), durable.Sync(string(dir)), durable.Sync(filepath.Dir(string(dir))))
}

func (s *sqlite) upgrade(ctx context.Context, access Access, pool *sql.DB) error {
	format, err := s.format(ctx, pool)
	if err != nil || format == latestFormat() {
		return err
	}
	if !access.exclusive() {
		lock, err := lockDataDir(s.dir)
		if err != nil {
			return fmt.Errorf("%w: %w", errNeedsUpgrade, err)
		}
		defer lock.Close()
	}
	return migrateSQLite(ctx, pool)
}

func (s *sqlite) format(ctx context.Context, pool *sql.DB) (int64, error) {
	format, err := storedFormat(ctx, direct{pool}, `SELECT COUNT(*) FROM sqlite_schema WHERE name = $1`)
	if err == nil && format == 0 {
		err = fmt.Errorf("%s is empty, or another program's: restore a backup, or start anew in an empty folder", s.dir.path(FileName))
	}
	return format, err
}

func migrateSQLite(ctx context.Context, pool *sql.DB) error {
	return migrate(ctx, pool, goose.DialectSQLite3, strings.NewReplacer())
}

func sqlitePool(path string, connections int, options url.Values) (*sql.DB, error) {
	options.Add("_pragma", busyTimeout)
	source := url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}
	pool, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}
