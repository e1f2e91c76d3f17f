package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// allocate takes disk space, without writing where the file system allows.
func allocate(file *os.File, offset, length int64) error {
	err := unix.Fallocate(int(file.Fd()), 0, offset, length)
	if errors.Is(err, errors.ErrUnsupported) {
		_, err = file.WriteAt(make([]byte, length), offset)
	}
	return err
}
