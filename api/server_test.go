package api

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/issuer"
)

// pipes is a listener whose connections, and so their deadlines, live on a synctest bubble's clock.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }

// converse sends the parts a second apart, and returns all that the server said and logged before it hung up.
func converse(t *testing.T, handle handler, parts ...string) (answer, log string) {
	var logged strings.Builder
	a := &api{Config: Config{Log: slog.New(slog.NewTextHandler(&logged, nil))}}
	server, listener := NewServer(a.serve(handle), nil, a.Log), make(pipes)
	go func() { assert.ErrorIs(t, server.Serve(listener), http.ErrServerClosed) }()
	defer server.Close()

	near, far := net.Pipe()
	defer near.Close()
	listener <- far
	go func() {
		for i, part := range parts {
			time.Sleep(time.Duration(min(i, 1)) * time.Second)
			if _, err := io.WriteString(near, part); err != nil {
				return
			}
		}
	}()
	said, err := io.ReadAll(near)
	assert.NoError(t, err)
	synctest.Wait()
	return string(said), logged.String()
}

func TestEveryConnectionEnds(t *testing.T) {
	const head, idle = "POST / HTTP/1.1\r\nHost: example.com\r\n", 2 * time.Minute
	readAndWait := func(x *exchange) error {
		if _, err := io.ReadAll(transfer.Reader(x.w, x.r)); err != nil {
			return err
		}
		select {
		case <-time.After(issuer.DefaultWait):
			return health(x)
		case <-x.r.Context().Done():
			return issuer.ErrOutcomeUnknown
		}
	}
	unread := func(*exchange) error { return reject(wire.CodeInvalidToken, "") }
	for name, test := range map[string]struct {
		handle handler
		parts  []string
		status string
		lasts  time.Duration
	}{
		"silence":                  {health, nil, "", transfer.Grace},
		"a header a byte a second": {health, strings.Split(head, ""), "", transfer.Grace},
		"an oversized header":      {health, []string{head + "Cookie: " + strings.Repeat("x", 2*maxHeaderBytes)}, "431", 0},
		"a body that stalls":       {readAndWait, []string{head + "Content-Length: 9\r\n\r\n{"}, "400", transfer.Grace},
		"a refused one":            {unread, []string{head + "Content-Length: 9\r\n\r\n{"}, "", transfer.Grace},
		"a large refused one":      {unread, []string{head + "Content-Length: 999999\r\n\r\n{"}, "401", transfer.Grace / 2},
		"a long call, then none":   {readAndWait, []string{head + "Content-Length: 2\r\n\r\n{}"}, "200", issuer.DefaultWait + idle},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				answer, _ := converse(t, test.handle, test.parts...)
				assert.InDelta(t, test.lasts, time.Since(start), float64(time.Second))
				if test.status != "" {
					assert.Regexp(t, "^HTTP/1.1 "+test.status, answer)
				}
				time.Sleep(time.Second) // the sender notices
			})
		})
	}
}

func TestAPanicIsAProblemAndQuotesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answer, log := converse(t, func(*exchange) error { panic("private fact") }, "GET / HTTP/1.0\r\n\r\n")
		assert.Contains(t, answer, `"code":"internal_error"`)
		assert.Contains(t, log, "server_test.go")
		assert.NotContains(t, answer+log, "private fact")
	})
}
