package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

// flush takes the whole file system in one call, unless the files are too few to be worth waiting for what other
// programs have written.
func (f *Folder) flush(group []stagedFile) error {
	const few = 32
	if len(group) < few {
		return f.flushEach(group)
	}
	return os.NewSyscallError("syncfs", unix.Syncfs(int(f.staging.Fd())))
}
