package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// formatOne is an installation of the first format, into which the fixture writes without opening it as a Store would.
func formatOne(t *testing.T, postgresURL string) *fixture {
	f := &fixture{t: t, dir: t.TempDir(), url: postgresURL}
	pool, dialect, adapt := (*sql.DB)(nil), goose.DialectPostgres, postgresTypes
	var err error
	if postgresURL == "" {
		dialect, adapt = goose.DialectSQLite3, strings.NewReplacer()
		pool, err = sqlitePool(f.path(FileName), 1, url.Values{"_pragma": {"secure_delete(1)"}})
	} else {
		pool, err = sql.Open("pgx", postgresURL)
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	provider, err := migrations(pool, dialect, adapt)
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 1)
	require.NoError(t, err)

	f.Store = &Store{db: joined{tx: direct{pool}}}
	f.client, _, err = f.AddClient(t.Context(), "shop", Settings{})
	require.NoError(t, err)
	return f
}

func (f *fixture) format() int64 {
	format, err := queryValue[int64](f.t.Context(), f.openFor(Read).db.reader(), `SELECT MAX(version_id) FROM goose_db_version`)
	require.NoError(f.t, err)
	return format
}

func TestAFolderIsNotMigratedUnderARunningFront(t *testing.T) {
	t.Parallel()
	f := formatOne(t, "")
	running, err := lockDataDir(dataDir(f.dir))
	require.NoError(t, err)
	before, err := os.ReadFile(f.path(FileName))
	require.NoError(t, err)
	f.refuses("stop it first", Change, Create, Serve, Move)
	assert.Zero(t, f.pdfsOnDisk())
	assert.Equal(t, before, contents(t, f.dir)[FileName])

	require.NoError(t, running.Close())
	f.openFor(Change)
	assert.Equal(t, latestFormat(), f.format())
}

func TestPostgreSQLIsNotMigratedUnderARunningFront(t *testing.T) {
	t.Parallel()
	f := formatOne(t, testenv.Database(t))
	front := connect(t, f.url)
	_, err := front.Exec(t.Context(), `INSERT INTO fronts VALUES ('old', 1)`)
	require.NoError(t, err)
	alive, kill := context.WithCancel(t.Context())
	dead := make(chan struct{})
	go func() {
		defer close(dead)
		for ; alive.Err() == nil; time.Sleep(100 * time.Millisecond) {
			_, err := front.Exec(context.Background(), `UPDATE fronts SET beat = beat + 1`)
			assert.NoError(t, err)
		}
	}()
	_, err = OpenFor(t.Context(), Change, "", f.url)
	kill()
	<-dead
	require.ErrorContains(t, err, "stop every front first")
	assert.EqualValues(t, 1, f.format())

	f.openFor(Serve) // although the dead front's row is still there
	assert.Equal(t, latestFormat(), f.format())
}

func TestAnUpgradeRemovesTheFactsOfFailedCallsWhoseKeysAreGone(t *testing.T) {
	t.Parallel()
	for n, postgresURL := range []string{"", testenv.Database(t)} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			f := formatOne(t, postgresURL)
			keyless, keyed := f.fail("keyless", noon, "<keyless>"), f.fail("keyed", noon, "<keyed>")
			_, err := f.writeOne(t.Context(), `DELETE FROM calls WHERE id = $1`, keyless.ID)
			require.NoError(t, err)

			f.Store = f.openFor(Serve)
			require.NoError(t, f.Sweep(t.Context(), noon))
			assert.False(t, f.holdsFacts(keyless, "<keyless>"))
			assert.True(t, f.holdsFacts(keyed, "<keyed>"))
		})
	}
}
