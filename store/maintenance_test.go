package store

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestAuditFindsEachKindOfDamage(t *testing.T) {
	t.Parallel()
	for damage, finding := range map[string]string{
		`UPDATE evidence SET size = size + 1`:                 "does not match the recorded digest",
		`UPDATE pdfs SET content = NULL`:                      "has no PDF",
		`UPDATE evidence SET status = 'failed'`:               "is not completed",
		`UPDATE charges SET amount = 4 WHERE cached = 0`:      "differs from the price",
		`UPDATE charges SET amount = 4 WHERE cached = 1`:      "shop on 2027-01-04: the usage report differs",
		`DELETE FROM charges WHERE cached = 0`:                "never charged",
		`UPDATE charges SET cached = 0`:                       "more than once",
		`UPDATE charges SET client_id = 'x' WHERE cached = 1`: "not issued to that client",
		`UPDATE usage_days SET charged = 1`:                   "the usage report differs",
		`UPDATE evidence SET status = 'pending'`:              "its document is lost",
	} {
		t.Run(damage, func(t *testing.T) {
			onBoth(t, func(t *testing.T, f *fixture) {
				cached, _ := f.draft("cached", noon)
				cached.Items = []Item{{ID: f.issue("key", noon, "a").Items[0].ID, Cached: true}}
				require.NoError(t, f.Accept(t.Context(), cached, nil, noon))
				require.NoError(t, f.Commit(t.Context(), settlement(cached, noon)))
				require.Empty(t, f.findings())

				_, err := f.writeOne(t.Context(), damage)
				require.NoError(t, err)
				assert.Contains(t, fmt.Sprint(f.findings()), finding)
			})
		})
	}
}

func TestAuditFindsOneFlippedByte(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		id := f.issue("key", noon, "a", "b", "c").Items[1].ID
		pdf, err := f.PDF(t.Context(), id)
		require.NoError(t, err)
		pdf[7] ^= 1
		_, err = f.writeOne(t.Context(), `UPDATE pdfs SET content = $2 WHERE evidence_id = $1`, id, pdf)
		require.NoError(t, err)
		assert.Equal(t, []string{"evidence " + id + ": its PDF does not match the recorded digest and size"}, f.findings())
	})
}

func TestTransferMovesEverythingOnceOnly(t *testing.T) {
	t.Parallel()
	from, ctx := newFixture(t, ""), t.Context()
	token, err := from.token(from.secret, noon)
	require.NoError(t, err)
	done := from.issue("done", noon, "a", "")
	from.accept("pending", noon, "b")
	require.NoError(t, from.erase(done.Items[0].ID))
	require.NoError(t, from.AddRoot(ctx, []byte("root")))

	to := &fixture{t: t, url: testenv.Database(t), client: from.client}
	to.Store = to.open()
	_, err = Transfer(ctx, from.Store, to.Store, noProgress)
	require.NoError(t, err)

	for _, read := range []func(*Store) (any, error){
		func(s *Store) (any, error) {
			client, grant, err := s.ClientByToken(ctx, token, noon)
			return []any{client, grant}, err
		},
		func(s *Store) (any, error) { return s.CallByKey(ctx, done.Key, noon) },
		func(s *Store) (any, error) { return s.List(ctx, Query{ClientID: from.client.ID, Limit: 10}) },
		func(s *Store) (any, error) { return s.PDF(ctx, done.Items[1].ID) },
		func(s *Store) (any, error) { return s.Usage(ctx, from.client.ID, time.Time{}, time.Time{}) },
		func(s *Store) (any, error) { return s.Backlog(ctx) },
		func(s *Store) (any, error) { return s.Roots(ctx) },
		func(s *Store) (any, error) { return s.ClientsWithDeliveries(ctx, noon) },
	} {
		want, err := read(from.Store)
		require.NoError(t, err)
		require.NotEmpty(t, want)
		got, err := read(to.Store)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	assert.Empty(t, to.findings())

	_, err = Transfer(ctx, from.Store, to.Store, noProgress)
	require.ErrorContains(t, err, "holds an installation already")
}

func TestTransferKnowsEveryTable(t *testing.T) {
	f := newFixture(t, "")
	stored, err := queryAll(t.Context(), f.db.reader(), scanValue[string], `
		SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('fronts', 'goose_db_version', 'sqlite_sequence')`)
	require.NoError(t, err)
	assert.ElementsMatch(t, stored, tables)
}

func TestConcurrentFirstStartsMigrateSafely(t *testing.T) {
	t.Parallel()
	openTogether := func(t *testing.T, dir, url string) {
		var starts sync.WaitGroup
		for range 6 {
			starts.Go(func() {
				if s, err := Open(t.Context(), dir, url); assert.NoError(t, err) {
					assert.NoError(t, s.Ping(t.Context()))
					assert.NoError(t, s.Close())
				}
			})
		}
		starts.Wait()
	}
	t.Run("sqlite", func(t *testing.T) { openTogether(t, filepath.Join(t.TempDir(), "odd ?#% name"), "") })
	t.Run("postgres", func(t *testing.T) { openTogether(t, "", testenv.Database(t)) })
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		_, err := f.writeOne(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
		require.NoError(t, err)
		require.NoError(t, f.db.scrub(t.Context(), true))
		before, _ := os.ReadFile(filepath.Join(f.dir, FileName))

		_, err = Open(t.Context(), f.dir, f.url)
		require.ErrorContains(t, err, "it has format 999")
		after, _ := os.ReadFile(filepath.Join(f.dir, FileName))
		assert.Equal(t, before, after)
	})
}

func TestTheDataFolderIsPrivate(t *testing.T) {
	f := &fixture{t: t, dir: filepath.Join(t.TempDir(), "data")}
	require.NoError(t, f.open().AddRoot(t.Context(), []byte("root")))
	files, err := filepath.Glob(filepath.Join(f.dir, "*"))
	require.NoError(t, err)
	for _, path := range append(files, f.dir) {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode()&0o077, path)
	}
}
