package store

import (
	"errors"
	"os"
	"path/filepath"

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

// onNetwork looks at the folder, or at the one in which it would be made.
func onNetwork(dir dataDir) bool {
	var disk unix.Statfs_t
	if unix.Statfs(string(dir), &disk) != nil && unix.Statfs(filepath.Dir(string(dir)), &disk) != nil {
		return false
	}
	switch uint32(disk.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC:
		return true
	}
	return false
}
