package store

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// carriesACrowd issues 400 calls from 40 callers of 8 clients, and wants no error.
func (f *fixture) carriesACrowd() {
	t, ctx := f.t, f.t.Context()
	var callers sync.WaitGroup
	for range 8 {
		client := *f
		var err error
		client.client, _, err = f.AddClient(ctx, rand.Text(), Settings{})
		require.NoError(t, err)
		for range 5 {
			callers.Go(func() {
				for range 10 {
					call, submissions := client.draft(rand.Text(), noon, "a")
					_, err := f.CallByKey(ctx, call.Key, noon)
					assert.ErrorIs(t, err, ErrNotFound)
					assert.NoError(t, f.Accept(ctx, call, submissions, noon))
					assert.NoError(t, f.Commit(ctx, settlement(call, noon)))
				}
			})
		}
	}
	callers.Wait()
	audit, err := f.Audit(ctx, noProgress)
	require.NoError(t, err)
	assert.Equal(t, Audit{PDFs: 400, Charges: 400}, audit)
}

func TestPgBouncerWorksInEitherMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"session", "transaction"} {
		t.Run(mode, func(t *testing.T) {
			f := &fixture{t: t, url: testenv.PgBouncer(t, testenv.Database(t), mode)}
			f.Store = f.open()
			_, err := Transfer(t.Context(), newFixture(t, "").Store, f.Store, noProgress)
			require.NoError(t, err)
			f.carriesACrowd()
		})
	}
}

func TestCallsWaitForTheFewConnectionsThatARoleMayHave(t *testing.T) {
	t.Parallel()
	url, role := testenv.Database(t), "limited"+strings.ToLower(rand.Text())
	_, err := connect(t, url).Exec(t.Context(), fmt.Sprintf(`CREATE ROLE %s LOGIN CONNECTION LIMIT 8; GRANT ALL ON SCHEMA public TO %[1]s`, role))
	require.NoError(t, err)
	f := newFixture(t, strings.Replace(url, "vidimus@", role+"@", 1))
	f.carriesACrowd()
	require.NoError(t, f.openFor(Read).Ping(t.Context()), "a command gets a connection too")
}

func TestAStandbyIsNotReadyAndIsPassedOver(t *testing.T) {
	t.Parallel()
	server, ctx := testenv.Postgres(t), t.Context()
	f := newFixture(t, server.URL)
	server.RestartAsStandby()
	require.Eventually(t, func() bool { return strings.Contains(fmt.Sprint(f.Ping(ctx)), "standby") }, time.Minute, 20*time.Millisecond)
	require.NoError(t, f.openFor(Read).Ping(ctx), "an audit may run there")
	newFixture(t, strings.Replace(testenv.Postgres(t).URL, "@", "@"+server.Addr+",", 1)).issue("key", noon, "a")

	_, err := connect(t, server.URL).Exec(ctx, `SELECT pg_promote()`)
	require.NoError(t, err)
	require.NoError(t, f.Check(ctx))
	f.issue("key", noon, "a")
}

func TestSessionsThatTakeNoWritesAreReplaced(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t, testenv.Database(t)), t.Context()
	outside := connect(t, f.url)
	alter := "ALTER DATABASE " + outside.Config().Database
	_, err := outside.Exec(ctx, alter+` SET default_transaction_read_only = on`)
	require.NoError(t, err)
	f.Store = f.open()
	require.ErrorIs(t, f.Check(ctx), errPostgresReadOnly)
	require.ErrorIs(t, f.Writable(), errPostgresReadOnly)
	require.NoError(t, f.Ping(ctx), "downloads go on")

	_, err = outside.Exec(ctx, alter+` RESET default_transaction_read_only`)
	require.NoError(t, err)
	require.ErrorIs(t, f.Check(ctx), errPostgresReadOnly, "the session of that Ping")
	require.NoError(t, f.Check(ctx))
	f.issue("key", noon, "a")
}
