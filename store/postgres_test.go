package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// cutter stands between the store and PostgreSQL, and breaks the connection at the next message that holds a word.
type cutter struct {
	word    atomic.Pointer[string]
	deliver bool // the server gets the message, and only its reply is lost
}

func (c *cutter) listen(t *testing.T, database string) string {
	target, err := url.Parse(database)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func(server string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go c.relay(t, client, server)
		}
	}(target.Host)
	target.Host, target.RawQuery = listener.Addr().String(), "sslmode=disable"
	return target.String()
}

func (c *cutter) relay(t *testing.T, client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if !assert.NoError(t, err) {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(client, server) // ends with either connection
	}()
	for buffer := make([]byte, 1<<16); ; {
		n, err := client.Read(buffer)
		word := c.word.Load()
		cut := word != nil && bytes.Contains(buffer[:n], []byte(*word)) && c.word.CompareAndSwap(word, nil)
		if err != nil || cut && !c.deliver {
			server.Close()
			return
		}
		if cut {
			client.Close()
		}
		if _, err := server.Write(buffer[:n]); err != nil || cut {
			return
		}
	}
}

func TestOnlyALostCommitIsInDoubtAndRepeatingItTellsItsFate(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		word             string
		deliver, inDoubt bool
		repeat           error
	}{
		"cut inside the transaction": {word: "document of a", deliver: true},
		"commit lost":                {word: "COMMIT\x00", inDoubt: true},
		"reply lost":                 {word: "COMMIT\x00", deliver: true, inDoubt: true, repeat: ErrKeyTaken},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := &cutter{deliver: test.deliver}
			f := newFixture(t, proxy.listen(t, testenv.Database(t)))
			call, submissions := f.draft("key", noon, "a")

			proxy.word.Store(&test.word)
			err := f.Accept(t.Context(), call, submissions, noon)
			require.Error(t, err)
			if test.inDoubt {
				require.ErrorIs(t, err, ErrInDoubt)
			} else {
				require.NotErrorIs(t, err, ErrInDoubt)
			}
			require.ErrorIs(t, f.Accept(t.Context(), call, submissions, noon), test.repeat)
			assert.Equal(t, Pending, f.evidence(call.Items[0].ID).Status)
		})
	}
}

func TestABadURLIsNotQuoted(t *testing.T) {
	_, err := Open(t.Context(), "", "postgres://user:hunter2@:nonsense/ x")
	require.ErrorContains(t, err, "not of the form")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestOneClientsWaitingCommitsLeaveConnectionsForTheOthers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, testenv.Database(t))
	f.issue("first", noon, "a")
	var calls []*Call
	for n := range 2 * postgresConnections {
		calls = append(calls, f.accept(fmt.Sprint(n), noon, "a"))
	}
	f.othersPassWhileLocked("usage_days", calls, func(call *Call) error { return f.Commit(t.Context(), settlement(call, noon)) })
}

func TestOneClientsWaitingResendsLeaveConnectionsForTheOthers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, testenv.Database(t))
	var calls []*Call
	for n := range 2 * postgresConnections {
		calls = append(calls, f.accept(fmt.Sprint(n), noon, "a"))
		require.NoError(t, f.Fail(t.Context(), Settlement{Call: calls[n], At: noon}))
	}
	f.othersPassWhileLocked("calls", calls, func(call *Call) error { return f.Reopen(t.Context(), call) })
}

// othersPassWhileLocked makes each call's write wait for a row of the table, and meanwhile issues another client's call.
func (f *fixture) othersPassWhileLocked(table string, calls []*Call, write func(*Call) error) {
	t, ctx := f.t, f.t.Context()
	outside, err := pgx.Connect(ctx, f.url)
	require.NoError(t, err)
	_, err = outside.Exec(ctx, `BEGIN; SELECT * FROM `+table+` FOR UPDATE`) // as a front frozen in its commit would
	require.NoError(t, err)

	var writes sync.WaitGroup
	for _, call := range calls {
		writes.Go(func() {
			err := context.DeadlineExceeded
			for errors.Is(err, context.DeadlineExceeded) {
				err = write(call)
			}
			assert.NoError(t, err)
		})
	}
	require.Eventually(t, func() bool {
		var waiting int
		err := outside.QueryRow(ctx, `SELECT COUNT(*) FROM pg_locks JOIN pg_database d ON d.oid = database
			WHERE datname = current_database() AND relation = '`+table+`'::regclass AND pid <> pg_backend_pid()`).Scan(&waiting)
		return err == nil && waiting >= writesPerClient
	}, time.Minute, 5*time.Millisecond)

	other := *f
	other.client, _, err = f.AddClient(ctx, "bank", Settings{})
	if assert.NoError(t, err) {
		other.issue("key", noon, "b")
	}
	require.NoError(t, outside.Close(ctx))
	writes.Wait()
}

func TestTheServersDefaultsWeakenNeitherDurabilityNorConcurrentCommits(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	f := newFixture(t, testenv.Database(t)+"&default_transaction_isolation=serializable&synchronous_commit=off")
	var commits sync.WaitGroup
	for n := range postgresConnections {
		call, submissions := f.draft(fmt.Sprint(n), noon, "a")
		commits.Go(func() {
			assert.NoError(t, f.Accept(ctx, call, submissions, noon))
			assert.NoError(t, f.Commit(ctx, settlement(call, noon)))
		})
	}
	commits.Wait()
	require.NoError(t, f.db.write(ctx, func(tx session) error {
		settings, err := queryValue[string](ctx, tx,
			`SELECT current_setting('synchronous_commit') || ' ' || current_setting('idle_in_transaction_session_timeout')`)
		assert.Equal(t, "on 5s", settings)
		return err
	}))
}
