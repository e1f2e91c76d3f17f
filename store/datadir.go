package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vidimus/internal/durable"

	"github.com/gofrs/flock"
)

// FileName is the embedded database's name in the data folder.
const FileName = "vidimus.db"

// The folder's other files.
const (
	logName       = FileName + "-wal"
	indexName     = FileName + "-shm"
	partialName   = FileName + ".partial" // a backup that is being written
	newName       = FileName + ".new"     // an empty database that is being made
	rescuedPrefix = FileName + ".rescued-"
	reserveName   = "reserve"
	movedName     = "moved-to-postgresql"
	serveLock     = "serve.lock"
	migrateLock   = "migrate.lock"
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
	entries, _ := os.ReadDir(string(d)) // there may be no folder yet
	rescued := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), rescuedPrefix) })
	_, notALink := os.Readlink(d.path(FileName))
	switch {
	case notALink == nil: // SQLite keeps the log beside the target, where nothing here would find it
		return fmt.Errorf("%s is a symbolic link: stop the service, put the database itself there, and link the whole folder instead", d.path(FileName))
	case d.has(movedName):
		return fmt.Errorf("%s has been moved to PostgreSQL, and is out of date: give --database. "+
			"To go back to it as it was then, remove %s", d, d.path(movedName))
	case access != Read && onNetwork(d):
		return fmt.Errorf("%s is on a network file system, where SQLite can lose data: move it to a local disk, or use --database", d)
	case d.has(FileName):
		return nil
	case rescued >= 0:
		return fmt.Errorf("%s was saved when the database was deleted under a service: rename it to %s", d.path(entries[rescued].Name()), FileName)
	case d.has(partialName):
		return fmt.Errorf("%s is a backup that was cut short: use another backup", d)
	case d.has(serveLock) || d.has(logName):
		return fmt.Errorf("%s has been served from, but its %s is gone: restore a backup, or start anew in an empty folder", d, FileName)
	case !access.creates():
		return fmt.Errorf("%w in %s", ErrNoInstallation, d)
	}
	return nil
}

// checkLog refuses a database whose log is missing or is another's, either of which SQLite would take without a word.
func (d dataDir) checkLog() (header, error) {
	file, err := os.Open(d.path(FileName))
	if err != nil {
		return header{}, err
	}
	defer file.Close()
	found, err := readHeader(file)
	if err != nil {
		return header{}, err
	}
	log, err := os.Stat(d.path(logName))
	switch {
	case found.inUse() && errors.Is(err, fs.ErrNotExist):
		return header{}, fmt.Errorf("%s was in use, and lacks its log, which holds the latest evidence: put %s back, or restore a backup. "+
			"To go on without what the log held, make an empty file of that name", d.path(FileName), logName)
	case !found.logged && err == nil && log.Size() > 0:
		return header{}, fmt.Errorf("%s is the log of an earlier database, and would damage this one: move it away", d.path(logName))
	}
	return found, nil
}

func (d dataDir) giveToOwner() {
	durable.GiveToFolderOwner(string(d), FileName, logName, indexName, serveLock, migrateLock)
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
