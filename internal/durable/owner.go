package durable

import (
	"os"
	"path/filepath"
	"syscall"
)

// GiveToFolderOwner keeps a command that is run as root from leaving files that the folder's owner cannot open.
func GiveToFolderOwner(folder string, names ...string) {
	var owner syscall.Stat_t
	if os.Geteuid() != 0 || syscall.Stat(folder, &owner) != nil || owner.Uid == 0 {
		return
	}
	for _, name := range names {
		_ = os.Lchown(filepath.Join(folder, name), int(owner.Uid), int(owner.Gid)) // not all exist, and root may lack the right
	}
}
