package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// groupAge is how long files are gathered for one flush. It is short, since nothing overlaps with the last flush.
const groupAge = 200 * time.Millisecond

// Folder writes many files into one folder. Flushing a small file costs ten times as much as writing it, so files
// wait in a hidden folder, are flushed as a group, and only then get their place. It is safe for concurrent use.
type Folder struct {
	path    string
	staging *os.File // opened before any write, or a flush of its file system would not report their failures

	mu      sync.Mutex
	waiting []stagedFile
	since   time.Time

	flushing sync.Mutex // a failure is reported once, and must reach every group that it may concern
	flushErr error
}

type stagedFile struct {
	name   string
	placed func(error)
}

// OpenFolder makes the folder if need be. The caller must Close it.
func OpenFolder(path string) (*Folder, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	name, err := os.MkdirTemp(path, ".vidimus-*")
	if err != nil {
		return nil, err
	}
	staging, err := os.Open(name)
	if err != nil {
		return nil, errors.Join(err, os.Remove(name))
	}
	return &Folder{path: path, staging: staging}, nil
}

// WriteFile is the package's [WriteFile] for a file in the folder, whose name may be given once only. It does not keep
// content. It calls placed with the outcome, perhaps on another goroutine, by the time that Close returns.
func (f *Folder) WriteFile(name string, content []byte, mode fs.FileMode, placed func(error)) {
	flushLater := func(*os.File) error { return nil }
	if err := stage(f.staged(name), filepath.Join(f.path, name), content, mode, flushLater); err != nil {
		placed(err)
		return
	}
	var group []stagedFile
	f.mu.Lock()
	if f.waiting = append(f.waiting, stagedFile{name, placed}); len(f.waiting) == 1 {
		f.since = time.Now()
	} else if time.Since(f.since) >= groupAge {
		group, f.waiting = f.waiting, nil
	}
	f.mu.Unlock()
	f.place(group)
}

// Close places the files that still wait, and flushes the folder's names. Every WriteFile must have returned.
func (f *Folder) Close() error {
	f.place(f.waiting)
	return errors.Join(f.staging.Close(), os.RemoveAll(f.staging.Name()), Sync(f.path))
}

func (f *Folder) staged(name string) string { return filepath.Join(f.staging.Name(), name) }

func (f *Folder) place(group []stagedFile) {
	if len(group) == 0 {
		return
	}
	f.flushing.Lock()
	if f.flushErr == nil {
		f.flushErr = f.flush(group)
	}
	flushErr := f.flushErr
	f.flushing.Unlock()
	for _, file := range group {
		err := flushErr
		if err == nil {
			err = os.Rename(f.staged(file.name), filepath.Join(f.path, file.name))
		}
		file.placed(err)
	}
}

func (f *Folder) flushEach(group []stagedFile) error {
	for _, file := range group {
		if err := Sync(f.staged(file.name)); err != nil {
			return err
		}
	}
	return nil
}
