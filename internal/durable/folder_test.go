package durable_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/durable"
)

func TestFilesGetTheirPlaceInGroups(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "new", "folder")
		folder, err := durable.OpenFolder(path)
		require.NoError(t, err)
		placed := 0
		write := func(name string) {
			folder.WriteFile(name, []byte(name), 0o600, func(err error) {
				require.NoError(t, err)
				content, err := os.ReadFile(filepath.Join(path, name))
				require.NoError(t, err)
				assert.Equal(t, name, string(content))
				placed++
			})
		}
		for i := range 40 {
			write(strconv.Itoa(i))
		}
		assert.NoFileExists(t, filepath.Join(path, "0"), "it has not been flushed")

		time.Sleep(time.Second)
		write("ends the group")
		write("waits for Close")
		assert.Equal(t, 41, placed)

		require.NoError(t, folder.Close())
		assert.Equal(t, 42, placed)
		entries, err := os.ReadDir(path)
		require.NoError(t, err)
		assert.Len(t, entries, 42, "nothing else is left")
	})
}

func TestAFileThatCannotBePlacedFailsAlone(t *testing.T) {
	path := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(path, "taken"), 0o700))
	folder, err := durable.OpenFolder(path)
	require.NoError(t, err)
	outcomes := map[string]error{}
	for _, name := range []string{"taken", "free"} {
		folder.WriteFile(name, nil, 0o600, func(err error) { outcomes[name] = err })
	}
	require.NoError(t, folder.Close())
	assert.Error(t, outcomes["taken"])
	assert.NoError(t, outcomes["free"])
	assert.FileExists(t, filepath.Join(path, "free"))
}
