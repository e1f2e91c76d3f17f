// Package durable writes files that survive a crash either whole or not at all.
package durable

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// WriteFile creates or replaces path. A crash leaves the old file or the new one. A new file gets mode, less the
// umask. One that is replaced keeps its owner and group, and gains no permission. A link is replaced, not followed.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	temporary := filepath.Join(filepath.Dir(path), ".vidimus-"+rand.Text())
	if err := stage(temporary, path, content, mode, (*os.File).Sync); err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return Sync(filepath.Dir(path))
}

// stage writes the file that will be renamed to target, or leaves nothing.
func stage(temporary, target string, content []byte, mode fs.FileMode, flush func(*os.File) error) error {
	old, err := os.Lstat(target)
	replaces, initial := err == nil && old.Mode().IsRegular(), mode
	if replaces {
		initial = 0o600 // until it has its group
	}
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil && replaces {
		err = inherit(file, old, mode)
	}
	if err = errors.Join(err, flush(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}

func inherit(file *os.File, old fs.FileInfo, mode fs.FileMode) error {
	owner := old.Sys().(*syscall.Stat_t)
	if err := file.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
		return fmt.Errorf("it would no longer belong to user %d and group %d; run this as its owner or as root: %w",
			owner.Uid, owner.Gid, errors.Unwrap(err))
	}
	return file.Chmod(mode & old.Mode().Perm())
}

// Sync flushes a file, or a folder's list of names, to the disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
