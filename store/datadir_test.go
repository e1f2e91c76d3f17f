package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALinkedFolderOpensButALinkedDatabaseIsRefused(t *testing.T) {
	target, links := t.TempDir(), t.TempDir()
	record, err := Open(t.Context(), target, "")
	require.NoError(t, err)
	require.NoError(t, record.Close())

	require.NoError(t, os.Symlink(target, filepath.Join(links, "folder")))
	record, err = OpenFor(t.Context(), Serve, filepath.Join(links, "folder"), "")
	require.NoError(t, err)
	require.NoError(t, record.Close())

	require.NoError(t, os.Symlink(filepath.Join(target, FileName), filepath.Join(links, FileName)))
	for _, access := range []Access{Read, Serve} {
		_, err = OpenFor(t.Context(), access, links, "")
		assert.ErrorContains(t, err, "link the whole folder")
	}
}
