//go:build !linux

package store

import "os"

func allocate(file *os.File, offset, length int64) error {
	_, err := file.WriteAt(make([]byte, length), offset)
	return err
}

// onNetwork can tell only on Linux.
func onNetwork(dataDir) bool { return false }
