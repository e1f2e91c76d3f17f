package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"time"

	driver "modernc.org/sqlite"

	"vidimus/internal/durable"
)

// header is the part of a SQLite file's first page that tells one copy from another.
type header struct {
	logged bool // in WAL mode, which a backup is not
	// A front puts a random mark in SQLite's user_version, and takes it out when it stops in good order.
	// A file with a mark is not whole without its log.
	mark uint32
}

// inUse reports whether a front is serving from the file, or was until a crash.
func (h header) inUse() bool { return h.logged && h.mark != 0 }

// readHeader takes a file that is too short for an empty one.
func readHeader(file io.ReaderAt) (header, error) {
	var raw [64]byte
	if _, err := file.ReadAt(raw[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return header{}, err
	}
	return header{logged: raw[18] == 2, mark: binary.BigEndian.Uint32(raw[60:])}, nil
}

// keepLog says whether the connection leaves the log's file in place when it closes.
func keepLog(conn *sql.Conn, keep bool) error {
	return conn.Raw(func(raw any) error {
		_, err := raw.(driver.FileControl).FileControlPersistWAL("main", int(flag(keep)))
		return err
	})
}

// servedFiles notices when the files that a front has open no longer bear their names. SQLite would go on
// writing to them, and all of it would vanish with the process.
type servedFiles struct {
	dir      dataDir
	database *os.File
	opened   map[string]os.FileInfo
	marks    [2]uint32 // the file's at the start, and this front's, which a reader may have kept from reaching it
	lost     atomic.Pointer[loss]
}

type loss struct {
	cause, err  error // err adds what was saved
	overwritten bool
	savedIn     string // the name under which all that was committed is now
}

// watchFiles marks the database as being served from. It must stay open until SQLite has closed it:
// closing any descriptor of a file ends all of a process's locks on it.
func (w *groupWriter) watchFiles(ctx context.Context, dir dataDir, database *os.File) (*servedFiles, error) {
	mark := 1 + rand.Uint32N(1<<31-1)
	if _, err := w.setMark(ctx, mark); err != nil {
		return nil, err
	}
	header, err := readHeader(database)
	if err != nil {
		return nil, err
	}
	f := &servedFiles{dir: dir, database: database, opened: map[string]os.FileInfo{}, marks: [2]uint32{header.mark, mark}}
	for _, name := range []string{FileName, logName, indexName} {
		if f.opened[name], err = os.Stat(dir.path(name)); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (w *groupWriter) setMark(ctx context.Context, mark uint32) (inFile bool, err error) {
	if _, err := w.conn.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", mark)); err != nil {
		return false, err
	}
	return w.checkpoint(ctx)
}

// err is nil until check has found a loss, and for a process that is no front.
func (f *servedFiles) err() error {
	if f != nil {
		if lost := f.lost.Load(); lost != nil {
			return lost.err
		}
	}
	return nil
}

// check also returns the size of the log.
func (f *servedFiles) check() (logSize int64, err error) {
	if f == nil || f.err() != nil {
		return 0, f.err()
	}
	header, err := readHeader(f.database)
	if err != nil {
		return 0, err
	}
	if !header.logged || header.mark != f.marks[0] && header.mark != f.marks[1] {
		return 0, f.lose(loss{overwritten: true}, FileName, "overwritten, and what it held cannot be saved")
	}
	for _, name := range []string{FileName, indexName, logName} {
		now, err := os.Stat(f.dir.path(name))
		if errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(now, f.opened[name]) {
			return 0, f.lose(loss{}, name, "deleted or replaced")
		} else if err != nil {
			return 0, err
		}
		logSize = now.Size()
	}
	return logSize, nil
}

func (f *servedFiles) lose(lost loss, name, how string) error {
	lost.err = fmt.Errorf("%w: %s was %s", ErrFilesLost, f.dir.path(name), how)
	lost.cause = lost.err
	f.lost.CompareAndSwap(nil, &lost)
	return f.err()
}

// salvage puts all that was committed under a name again, through the files that are still open.
func (w *groupWriter) salvage(ctx context.Context) error {
	f := w.files
	lost := f.lost.Load()
	if lost == nil || lost.overwritten {
		return nil
	}
	now, err := os.Stat(f.dir.path(FileName))
	named := err == nil && os.SameFile(now, f.opened[FileName])
	// When a folder is being deleted, the database may go after its log.
	if lost.savedIn != "" && (named || lost.savedIn != FileName) {
		return nil
	}
	savedIn, advice := FileName, "restart the service"
	if !named {
		savedIn = f.dir.path(rescuedPrefix + time.Now().UTC().Format("20060102T150405Z"))
		advice = "stop the service, and rename that to " + FileName
		if err := w.rescue(ctx, savedIn); err != nil {
			return err
		}
	}
	// This also empties the log, which would otherwise be taken for that of whatever bears the database's name next.
	if whole, err := w.setMark(ctx, 0); named && !whole {
		return errors.Join(err, errors.New("the log could not be written back"))
	}
	f.lost.Store(&loss{cause: lost.cause, savedIn: savedIn, err: fmt.Errorf("%w; everything is saved in %s: %s", lost.cause, savedIn, advice)})
	return nil
}

func (w *groupWriter) rescue(ctx context.Context, path string) error {
	dir := w.files.dir
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return err
	}
	if err := copyDatabase(ctx, direct{w.conn}, dir.path(partialName)); err != nil {
		return err
	}
	return errors.Join(os.Rename(dir.path(partialName), path), durable.Sync(string(dir)))
}

// stopServing leaves a database that is whole by itself.
func (w *groupWriter) stopServing(ctx context.Context) error {
	if _, err := w.files.check(); err != nil {
		return w.salvage(ctx) // and keeps the log, since its name may be another front's by now
	}
	w.reserve.release()
	defer w.reserve.fill() // for the next start
	if _, err := w.setMark(ctx, 0); err != nil {
		return nil // nothing is lost: the mark stays, and so does the log
	}
	return keepLog(w.conn, false)
}
