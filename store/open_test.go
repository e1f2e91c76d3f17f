package store

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// contents returns every file of a folder by its name.
func contents(t testing.TB, dir string) map[string][]byte {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		if entry.Name() == reserveName {
			continue
		}
		files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
	}
	return files
}

func (f *fixture) openFor(access Access) *Store {
	s, err := OpenFor(f.t.Context(), access, f.dir, f.url)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { require.NoError(f.t, s.Close()) })
	return s
}

func (f *fixture) refuses(message string, accesses ...Access) {
	f.t.Helper()
	for _, access := range accesses {
		_, err := OpenFor(f.t.Context(), access, f.dir, f.url)
		require.ErrorContains(f.t, err, message, "access %d", access)
	}
}

func connect(t testing.TB, url string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close(context.Background())) })
	return conn
}

func TestAWrongPostgreSQLDatabaseIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	f := &fixture{t: t, url: testenv.Database(t)}
	outside := connect(t, f.url)
	f.refuses("there is no installation in the PostgreSQL database", Read, Change)

	_, err := outside.Exec(t.Context(), `CREATE TABLE goose_db_version AS SELECT 1 AS version_id`)
	require.NoError(t, err)
	f.refuses("another program's tables", Read, Change, Create, Serve)
	var created int
	require.NoError(t, outside.QueryRow(t.Context(), `SELECT COUNT(*) - 1 FROM pg_tables WHERE schemaname = 'public'`).Scan(&created))
	assert.Zero(t, created)
}

func TestTablesThatWereNeverUsedDoNotPassAnAudit(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"", testenv.Database(t)} {
		_, err := (&fixture{t: t, dir: t.TempDir(), url: url}).open().Audit(t.Context(), noProgress)
		require.ErrorIs(t, err, ErrNoInstallation)
	}
}

func TestTheRemainsOfAnInstallationDoNotBecomeANewOne(t *testing.T) {
	t.Parallel()
	for file, message := range map[string]string{
		FileName: "is empty", partialName: "a backup that was cut short", serveLock: "is gone", logName: "is gone",
	} {
		f := &fixture{t: t, dir: t.TempDir()}
		require.NoError(t, os.WriteFile(filepath.Join(f.dir, file), nil, 0o600))
		f.refuses(message, Read, Change, Create, Serve, Move)
		assert.Empty(t, contents(t, f.dir)[FileName])
	}
	for _, file := range []string{"key.pem", newName, migrateLock} {
		f := &fixture{t: t, dir: t.TempDir()}
		require.NoError(t, os.WriteFile(filepath.Join(f.dir, file), []byte("left here"), 0o600))
		require.NoError(t, f.openFor(Serve).Ping(t.Context()))
	}
}

func TestReadingAFolderSeesEverythingAndChangesNothing(t *testing.T) {
	t.Parallel()
	live := newFixture(t, "")
	live.issue("key", noon, "a", "b")
	crashed := contents(t, live.dir)
	require.NoError(t, live.Close())
	for name, files := range map[string]map[string][]byte{
		"stopped":                  contents(t, live.dir),
		"copied without its index": {FileName: crashed[FileName], logName: crashed[logName]},
	} {
		f := &fixture{t: t, dir: t.TempDir()}
		for file, content := range files {
			require.NoError(t, os.WriteFile(filepath.Join(f.dir, file), content, 0o600))
		}
		backup := &fixture{t: t, dir: t.TempDir()}
		source := f.openFor(Read)
		require.NoError(t, source.Backup(t.Context(), backup.dir, noProgress), name)
		for _, s := range []*Store{source, backup.openFor(Read)} {
			audit, err := s.Audit(t.Context(), noProgress)
			require.NoError(t, err, name)
			assert.Equal(t, Audit{PDFs: 2, Charges: 2}, audit, name)
			require.NoError(t, s.Close())
		}
		assert.Equal(t, files, contents(t, f.dir), name)
	}
}

func TestABackupIsNotNamedIfAServiceStartedUnderIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	require.NoError(t, f.Close())
	require.NoError(t, os.Chtimes(filepath.Join(f.dir, FileName), time.Unix(1, 0), time.Unix(1, 0)))
	source, err := OpenFor(t.Context(), Read, f.dir, "")
	require.NoError(t, err)
	f.Store = f.openFor(Serve)
	f.issue("key", noon, "a")
	require.NoError(t, f.Close())

	backup := &fixture{t: t, dir: t.TempDir()}
	require.Error(t, source.Backup(t.Context(), backup.dir, noProgress))
	require.ErrorContains(t, source.Close(), "run this again")
	assert.NotContains(t, contents(t, backup.dir), FileName)
}

func TestOnlyOneFrontServesFromAFolder(t *testing.T) {
	t.Parallel()
	f := &fixture{t: t, dir: t.TempDir()}
	first := f.openFor(Serve)
	f.refuses("stop it first", Serve, Move)
	f.openFor(Change)
	require.NoError(t, first.Close())
	f.openFor(Serve)
}

func TestAFolderIsRefusedOnceItHasMovedToPostgreSQL(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	_, err := Transfer(t.Context(), f.Store, newFixture(t, testenv.Database(t)).Store, noProgress)
	require.ErrorContains(t, err, "holds an installation already")
	f.openFor(Read)

	_, err = Transfer(t.Context(), f.Store, (&fixture{t: t, url: testenv.Database(t)}).open(), noProgress)
	require.NoError(t, err)
	f.refuses("has been moved to PostgreSQL", Read, Change, Create, Serve, Move)
}

func TestRootLeavesAFolderToItsOwner(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can use another user's folder")
	}
	const owner = 4711
	f := &fixture{t: t, dir: t.TempDir()}
	require.NoError(t, os.Chown(f.dir, owner, owner))
	f.openFor(Serve)
	for name := range contents(t, f.dir) {
		var file syscall.Stat_t
		require.NoError(t, syscall.Stat(f.path(name), &file))
		assert.EqualValues(t, owner, file.Uid, name)
	}
}
