package api

import (
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

var testProxies = proxies{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fd00::/8")}

func TestCaller(t *testing.T) {
	for name, test := range map[string]struct {
		peer      string
		forwarded []string
		want      string
	}{
		"no proxy":                     {"192.0.2.1:4000", nil, "192.0.2.1"},
		"a stranger's header":          {"192.0.2.1:4000", []string{"198.51.100.7"}, "192.0.2.1"},
		"a proxy's header":             {"10.0.0.1:4000", []string{"192.0.2.1"}, "192.0.2.1"},
		"forged before the proxy's":    {"10.0.0.1:4000", []string{"198.51.100.7, 192.0.2.1"}, "192.0.2.1"},
		"forged on a line of its own":  {"10.0.0.1:4000", []string{"10.0.0.9", "192.0.2.1"}, "192.0.2.1"},
		"two proxies":                  {"[fd00::1]:4000", []string{"192.0.2.1,10.0.0.2"}, "192.0.2.1"},
		"mapped addresses":             {"[::ffff:10.0.0.1]:4000", []string{"::ffff:192.0.2.1"}, "192.0.2.1"},
		"a port":                       {"10.0.0.1:4000", []string{"192.0.2.1:5000"}, "192.0.2.1"},
		"brackets":                     {"10.0.0.1:4000", []string{"[2001:db8::1]"}, "2001:db8::1"},
		"a zone":                       {"[fd00::1%eth0]:4000", []string{"192.0.2.1"}, "192.0.2.1"},
		"nonsense counts as the proxy": {"10.0.0.1:4000", []string{"192.0.2.1, unknown"}, "10.0.0.1"},
	} {
		request := &http.Request{RemoteAddr: test.peer, Header: http.Header{"X-Forwarded-For": test.forwarded}}
		assert.Equal(t, test.want, testProxies.caller(request).String(), name)
	}
}

// peer is a connection that only has an address.
type peer struct {
	net.Conn
	addr   string
	closed bool
}

func (p *peer) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(p.addr)) }
func (p *peer) Close() error         { p.closed = true; return nil }

func TestOneAddressCannotTakeEveryConnection(t *testing.T) {
	limiter := newConnLimiter(testProxies, 6, 2)
	connect := func(addr string) *peer {
		conn := &peer{addr: addr}
		limiter.observe(conn, http.StateNew)
		if conn.closed {
			limiter.observe(conn, http.StateClosed)
		}
		return conn
	}
	first := connect("[2001:db8::1]:1")
	assert.False(t, connect("[2001:db8::2]:1").closed)
	assert.True(t, connect("[2001:db8::3]:1").closed, "the third of one /64")
	for range 3 {
		assert.False(t, connect("10.0.0.1:1").closed, "a proxy speaks for many")
	}
	assert.False(t, connect("192.0.2.1:1").closed)
	assert.True(t, connect("192.0.2.2:1").closed, "the seventh of all")

	limiter.observe(first, http.StateClosed)
	assert.False(t, connect("[2001:db8::4]:1").closed)
}
