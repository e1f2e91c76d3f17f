package testenv

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Proxy passes TCP connections on to a server, and on demand loses one request or one reply by hanging up.
type Proxy struct {
	Addr  string
	fault atomic.Pointer[fault]
}

type fault struct {
	marker  []byte
	deliver bool
}

// NewProxy listens on loopback until the test ends.
func NewProxy(t testing.TB, server string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	p := &Proxy{Addr: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(client, server)
		}
	}()
	return p
}

// LoseRequest keeps the next request that contains marker from the server.
func (p *Proxy) LoseRequest(marker string) { p.fault.Store(&fault{[]byte(marker), false}) }

// LoseReply lets the server run the next request that contains marker, and keeps its reply from the client.
func (p *Proxy) LoseReply(marker string) { p.fault.Store(&fault{[]byte(marker), true}) }

// Lost reports whether the loss that was last asked for has happened.
func (p *Proxy) Lost() bool { return p.fault.Load() == nil }

func (p *Proxy) relay(client net.Conn, addr string) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer server.Close()
	var muted atomic.Bool
	go func() {
		defer client.Close()
		forward(client, server, func([]byte) bool { return !muted.Load() })
	}()
	forward(server, client, func(request []byte) bool {
		f := p.fault.Load()
		if f == nil || !bytes.Contains(request, f.marker) || !p.fault.CompareAndSwap(f, nil) {
			return true
		}
		muted.Store(true)
		return f.deliver
	})
}

// forward copies until either side fails or pass refuses a chunk.
func forward(to io.Writer, from io.Reader, pass func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
