package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/ledger"
	"vidimus/scope"
)

// earlier is the installation that was saved in that format, in a data folder or with its rows in PostgreSQL.
// The fixture writes into it without opening it as a Store would.
func earlier(t *testing.T, format int64, postgresURL string) *fixture {
	f, ctx := &fixture{t: t, dir: t.TempDir(), url: postgresURL}, t.Context()
	require.NoError(t, os.CopyFS(f.dir, os.DirFS(filepath.Join(testenv.Root(t), "testdata", "formats", fmt.Sprint(format), "data"))))
	pool, err := sqlitePool(f.path(FileName), 2, url.Values{"_pragma": {"secure_delete(1)"}})
	require.NoError(t, err)
	if postgresURL != "" {
		saved := pool
		pool, err = sql.Open("pgx", postgresURL)
		require.NoError(t, err)
		provider, err := migrations(pool, goose.DialectPostgres, postgresTypes)
		require.NoError(t, err)
		_, err = provider.UpTo(ctx, format)
		require.NoError(t, err)
		names, err := queryAll(ctx, direct{saved}, scanValue[string], `SELECT name FROM sqlite_schema WHERE type = 'table'`)
		require.NoError(t, err)
		require.NoError(t, pgx.BeginFunc(ctx, connect(t, postgresURL), func(tx pgx.Tx) (err error) {
			for _, table := range names {
				if slices.Contains(tables, table) {
					err = errors.Join(err, (&transfer{progress: noProgress}).copyTable(ctx, direct{saved}, tx, table))
				}
			}
			return err
		}))
		require.NoError(t, errors.Join(saved.Close(), os.Remove(f.path(FileName))))
	}
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	f.Store = &Store{db: joined{tx: direct{pool}}}
	f.client.ID, err = queryValue[string](ctx, direct{pool}, `SELECT id FROM clients WHERE name = 'shop'`)
	require.NoError(t, err)
	return f
}

// change runs a statement on an earlier format.
func (f *fixture) change(statement string, args ...any) {
	_, err := f.writeOne(f.t.Context(), statement, args...)
	require.NoError(f.t, err)
}

// idsOf lists the evidence of an earlier format that meets a condition, in the order of completion.
func (f *fixture) idsOf(condition string) []string {
	ids, err := queryAll(f.t.Context(), f.db.(joined).tx, scanValue[string], `SELECT id FROM evidence WHERE `+condition+` ORDER BY completed_at, id`)
	require.NoError(f.t, err)
	return ids
}

func (f *fixture) storedFormat() int64 {
	format, err := f.openFor(Read).format(f.t.Context())
	require.NoError(f.t, err)
	return format
}

func TestAFolderIsNotMigratedUnderARunningFront(t *testing.T) {
	t.Parallel()
	f := earlier(t, 1, "")
	running, err := lockDataDir(dataDir(f.dir))
	require.NoError(t, err)
	before, err := os.ReadFile(f.path(FileName))
	require.NoError(t, err)
	f.refuses("stop it first", Change, Create, Serve, Move)
	assert.EqualValues(t, 3, f.pdfsOnDisk())
	assert.Equal(t, before, contents(t, f.dir)[FileName])

	require.NoError(t, running.Close())
	f.openFor(Change)
	assert.Equal(t, latestFormat(), f.storedFormat())
}

func TestPostgreSQLIsNotMigratedUnderARunningFront(t *testing.T) {
	t.Parallel()
	f := earlier(t, 1, testenv.Database(t))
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
	assert.EqualValues(t, 1, f.storedFormat())

	f.openFor(Serve) // although the dead front's row is still there
	assert.Equal(t, latestFormat(), f.storedFormat())
}

func TestAnUpgradeRemovesTheFactsOfFailedCallsWhoseKeysAreGone(t *testing.T) {
	t.Parallel()
	for n, postgresURL := range []string{"", testenv.Database(t)} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			f := earlier(t, 1, postgresURL)
			keyed, keyless := f.idsOf(`status = 'pending'`)[0], f.NewID(noon)
			f.change(`UPDATE calls SET status = 'failed' WHERE status = 'pending'`)
			f.change(`UPDATE evidence SET status = 'failed' WHERE id = $1`, keyed)
			f.change(`INSERT INTO evidence (id, client_id, status) VALUES ($1, $2, 'failed')`, keyless, f.client.ID)
			f.change(`INSERT INTO submissions VALUES ($1, $2, $2)`, keyless, []byte("<keyless>"))

			f.Store = f.openFor(Serve)
			require.NoError(t, f.Sweep(t.Context(), noon))
			assert.False(t, f.holdsFacts(&Call{Items: []Item{{ID: keyless}}}, "<keyless>"))
			document, err := f.Document(t.Context(), keyed)
			require.NoError(t, err)
			assert.JSONEq(t, `{"title": "Pending"}`, string(document))
		})
	}
}

func TestAnUpgradeKeepsTokensAndEntersEvidenceInTheOrderOfCompletion(t *testing.T) {
	t.Parallel()
	for format := int64(1); format < formatWithLedger; format++ {
		for name, postgresURL := range map[string]string{"sqlite": "", "postgres": testenv.Database(t)} {
			t.Run(fmt.Sprint(format, name), func(t *testing.T) {
				f, ctx := earlier(t, format, postgresURL), t.Context()
				f.change(`UPDATE clients SET token_epoch = 4`)
				f.change(`INSERT INTO tokens VALUES ($1, $2, 4, $3), ($4, $2, 3, $3)`, digest("live"), f.client.ID, micros(noon)+1, digest("ended"))
				f.change(`UPDATE evidence SET completed_at = $2 WHERE id = $1`, f.idsOf(`status = 'completed'`)[0], micros(noon))
				issued := f.idsOf(`sha256 IS NOT NULL`)
				require.Len(t, issued, 4, "one of them erased")

				f.Store = f.openFor(Change)
				client, grant, err := f.ClientByToken(ctx, "live", noon)
				require.NoError(t, err)
				assert.Equal(t, []any{"shop", scope.All, f.client.ID}, []any{client.Name, grant.Scopes, grant.CredentialID})
				_, _, err = f.ClientByToken(ctx, "ended", noon)
				require.ErrorIs(t, err, ErrNotFound)

				f.client = client
				var chain ledger.Chain
				for n, id := range append(issued, f.issue("later", noon.Add(-time.Hour), "").Items[0].ID) {
					entry := f.evidence(id)
					chain = chain.Next(int64(n+1), id, entry.SHA256, entry.SignedAt)
					assert.Equal(t, []any{int64(n + 1), chain}, []any{entry.Number, entry.Chain})
				}
				assert.Empty(t, f.findings())
			})
		}
	}
}
