package store

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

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
		"commit lost":                {word: "COMMIT", inDoubt: true},
		"reply lost":                 {word: "COMMIT", deliver: true, inDoubt: true, repeat: ErrKeyTaken},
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
