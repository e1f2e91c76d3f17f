package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// FileName is the embedded database's name in the data folder.
const FileName = "vidimus.db"

// The folder's other files.
const (
	logName     = FileName + "-wal"
	indexName   = FileName + "-shm"
	partialName = FileName + ".partial" // a backup that is being written
	newName     = FileName + ".new"     // an empty database that is being made
	serveLock   = "serve.lock"
	migrateLock = "migrate.lock"
)

// dataDir is the absolute path of a data folder.
type dataDir string

func (d dataDir) path(name string) string { return filepath.Join(string(d), name) }

// has counts a file that cannot be examined as present, so that it is reported and never replaced.
func (d dataDir) has(name string) bool {
	_, err := os.Lstat(d.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// check refuses a folder that would pass for an installation, or for a new one, and is not.
func (d dataDir) check(access Access) error {
	switch {
	case d.has(FileName):
		return nil
	case d.has(partialName):
		return fmt.Errorf("%s is a backup that was cut short: use another backup", d)
	case d.has(serveLock) || d.has(logName):
		return fmt.Errorf("%s has been served from, but its %s is gone: restore a backup, or start anew in an empty folder", d, FileName)
	case !access.creates():
		return fmt.Errorf("%w in %s", ErrNoInstallation, d)
	}
	return nil
}

// lockDataDir keeps every other front out of the folder, until the lock is closed or the process dies.
func lockDataDir(dir dataDir) (*flock.Flock, error) {
	lock := flock.New(dir.path(serveLock))
	free, err := lock.TryLock()
	if err == nil && !free {
		err = fmt.Errorf("another vidimus is serving from %s: stop it first", dir)
	}
	return lock, err
}
