package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newServed is a front's store in dir, with one client.
func newServed(t testing.TB, dir string) *fixture {
	f := &fixture{t: t, dir: dir}
	f.Store = f.openFor(Serve)
	var err error
	f.client, f.secret, err = f.AddClient(t.Context(), "shop", Settings{})
	require.NoError(t, err)
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) pdfsOnDisk() int64 {
	s := f.openFor(Read)
	audit, err := s.Audit(f.t.Context(), noProgress)
	require.NoError(f.t, errors.Join(err, s.Close()))
	assert.Empty(f.t, audit.Findings)
	return audit.PDFs
}

// withBackup has one PDF in a backup, whose database it returns, and five more since.
func withBackup(t *testing.T) (*fixture, []byte) {
	f, backup := newServed(t, filepath.Join(t.TempDir(), "data")), t.TempDir()
	f.issue("early", noon, "a")
	require.NoError(t, copyDatabase(t.Context(), direct{f.db.(*sqlite).writer.conn}, filepath.Join(backup, FileName)))
	for n := range 5 {
		f.issue(fmt.Sprint(n), noon, "b")
	}
	return f, contents(t, backup)[FileName]
}

func (f *fixture) storesNothing() {
	ctx := f.t.Context()
	call, submissions := f.draft("late", noon, "c")
	require.ErrorIs(f.t, f.Accept(ctx, call, submissions, noon), ErrFilesLost)
	require.ErrorIs(f.t, f.Writable(), ErrFilesLost)
	require.ErrorIs(f.t, f.Ping(ctx), ErrFilesLost)
	require.ErrorIs(f.t, f.Sweep(ctx, noon), ErrFilesLost)
}

func TestALostLogIsWrittenBackAndNoBackupIsTakenWithoutIt(t *testing.T) {
	t.Parallel()
	for _, names := range [][]string{{logName, indexName}, {logName}, {indexName}} {
		f, _ := withBackup(t)
		for _, name := range names {
			require.NoError(t, os.Remove(f.path(name)))
		}
		if names[0] == logName {
			f.refuses("lacks its log", Read, Change)
		}
		f.storesNothing()
		require.ErrorContains(t, f.Check(t.Context()), "everything is saved in vidimus.db: restart")

		killed := &fixture{t: t, dir: t.TempDir()}
		require.NoError(t, os.WriteFile(killed.path(FileName), contents(t, f.dir)[FileName], 0o600))
		assert.EqualValues(t, 6, killed.pdfsOnDisk(), names)
	}
}

func TestALostDatabaseIsRescued(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(f *fixture, backup []byte) error{
		"folder deleted":   func(f *fixture, _ []byte) error { return os.RemoveAll(f.dir) },
		"folder moved":     func(f *fixture, _ []byte) error { return os.Rename(f.dir, f.dir+".old") },
		"database deleted": func(f *fixture, _ []byte) error { return os.Remove(f.path(FileName)) },
		"log deleted, then the rest": func(f *fixture, _ []byte) error {
			require.NoError(t, os.Remove(f.path(logName)))
			require.ErrorIs(t, f.Check(t.Context()), ErrFilesLost)
			return os.RemoveAll(f.dir)
		},
		"database replaced": func(f *fixture, backup []byte) error {
			return errors.Join(os.Remove(f.path(FileName)), os.WriteFile(f.path(FileName), backup, 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, backup := withBackup(t)
			require.NoError(t, lose(f, backup))
			f.storesNothing()
			require.NoError(t, f.Close())
			if name == "database replaced" {
				assert.EqualValues(t, 1, f.pdfsOnDisk(), "the newcomer is unharmed")
			} else {
				f.refuses("rename it to vidimus.db", Serve)
			}

			rescued, err := filepath.Glob(f.path(rescuedPrefix + "*"))
			require.NoError(t, err)
			require.Len(t, rescued, 1)
			require.NoError(t, os.Rename(rescued[0], f.path(FileName)))
			require.NoError(t, f.openFor(Serve).Close())
			assert.EqualValues(t, 6, f.pdfsOnDisk())
		})
	}
}

func TestABackupCopiedOverTheLiveDatabaseIsLeftUnharmed(t *testing.T) {
	t.Parallel()
	f, backup := withBackup(t)
	require.NoError(t, os.WriteFile(f.path(FileName), backup, 0o600))
	f.storesNothing()
	require.ErrorContains(t, f.Check(t.Context()), "overwritten")
	require.NoError(t, f.Close())
	assert.Equal(t, backup, contents(t, f.dir)[FileName])
	f.refuses("the log of an earlier database", Read, Change)
}

func TestALiveFolderCopiedWithoutItsLogIsRefused(t *testing.T) {
	t.Parallel()
	live, _ := withBackup(t)
	files, f := contents(t, live.dir), &fixture{t: t, dir: t.TempDir()}
	require.NoError(t, os.WriteFile(f.path(FileName), files[FileName], 0o600))
	f.refuses("lacks its log", Read, Change, Serve, Move)

	// With it, this is what a crash leaves. No command may then take the log away.
	require.NoError(t, os.WriteFile(f.path(logName), files[logName], 0o600))
	for _, access := range []Access{Read, Change, Change, Serve} {
		require.NoError(t, f.openFor(access).Close())
	}
	assert.NotContains(t, contents(t, f.dir), logName)
	assert.EqualValues(t, 6, f.pdfsOnDisk())
}

func TestABackupOfALiveFolderNeedsNoLog(t *testing.T) {
	t.Parallel()
	_, backup := withBackup(t)
	f := &fixture{t: t, dir: t.TempDir()}
	require.NoError(t, os.WriteFile(f.path(FileName), backup, 0o600))
	for _, access := range []Access{Read, Change, Change, Serve} {
		require.NoError(t, f.openFor(access).Close())
	}
	assert.EqualValues(t, 1, f.pdfsOnDisk())
}

// BenchmarkFileCheck is what a front spends before each commit on its files and the room for them.
func BenchmarkFileCheck(b *testing.B) {
	writer := newServed(b, b.TempDir()).db.(*sqlite).writer
	for b.Loop() {
		require.NoError(b, writer.commitIfRoom(b.Context(), nil))
	}
}
