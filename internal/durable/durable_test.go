package durable_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/durable"
)

// replaceBothWays replaces a prepared file alone and as one of a folder, and checks each result.
func replaceBothWays(t *testing.T, mode fs.FileMode, prepare func(path string) error, check func(fs.FileInfo)) {
	dir := t.TempDir()
	alone, grouped := filepath.Join(dir, "alone"), filepath.Join(dir, "grouped")
	for _, path := range []string{alone, grouped} {
		require.NoError(t, os.WriteFile(path, []byte("old content"), 0o600))
		require.NoError(t, prepare(path))
	}
	require.NoError(t, durable.WriteFile(alone, []byte("new"), mode))
	folder, err := durable.OpenFolder(dir)
	require.NoError(t, err)
	folder.WriteFile("grouped", []byte("new"), mode, func(err error) { require.NoError(t, err) })
	require.NoError(t, folder.Close())
	for _, path := range []string{alone, grouped} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.EqualValues(t, len("new"), info.Size())
		check(info)
	}
}

func TestAReplacedFileGainsNoPermission(t *testing.T) {
	for _, c := range []struct{ old, asked, want fs.FileMode }{{0o600, 0o644, 0o600}, {0o644, 0o600, 0o600}, {0o664, 0o664, 0o664}} {
		replaceBothWays(t, c.asked, func(path string) error { return os.Chmod(path, c.old) },
			func(info fs.FileInfo) { assert.Equal(t, c.want, info.Mode()) })
	}
}

func TestAReplacedFileKeepsItsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file to another user")
	}
	replaceBothWays(t, 0o600, func(path string) error { return os.Chown(path, 1234, 5678) }, func(info fs.FileInfo) {
		owner := info.Sys().(*syscall.Stat_t)
		assert.Equal(t, [2]uint32{1234, 5678}, [2]uint32{owner.Uid, owner.Gid})
	})
}
