package api

import (
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"vidimus/api/transfer"
	"vidimus/quota"
)

const (
	maxConnections        = 8192
	maxAddressConnections = 2048 // a trusted proxy may have them all
	maxHeaderBytes        = 16 << 10
)

// NewServer returns a server for handler with time and size limits on every connection.
func NewServer(handler http.Handler, trustedProxies []netip.Prefix, log *slog.Logger) *http.Server {
	// HTTP/1.1 only: on a shared HTTP/2 connection, uploads that wait for memory would fill the flow-control window
	// and starve the one whose turn it is.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Server{
		Handler:        handler,
		Protocols:      &protocols,
		ReadTimeout:    transfer.Grace, // handlers extend both for as long as a body keeps moving
		WriteTimeout:   time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: maxHeaderBytes,
		ConnState:      newGate(trustedProxies, maxConnections, maxAddressConnections).observe,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelDebug), // failed handshakes, mostly
	}
}

// A gate closes new connections beyond its limits, so that one address cannot take them all.
type gate struct {
	proxies           proxies
	total, perAddress int

	mu        sync.Mutex
	open      map[net.Conn]string // to the address it counts for
	byAddress map[string]int
}

func newGate(trusted proxies, total, perAddress int) *gate {
	return &gate{proxies: trusted, total: total, perAddress: perAddress, open: map[net.Conn]string{}, byAddress: map[string]int{}}
}

func (g *gate) observe(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if !g.admit(conn) {
			conn.Close()
		}
	case http.StateClosed, http.StateHijacked:
		g.forget(conn)
	}
}

func (g *gate) admit(conn net.Conn) bool {
	addr := parseAddress(conn.RemoteAddr().String())
	address := quota.Address(addr)
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.open) >= g.total || g.byAddress[address] >= g.perAddress && !g.proxies.trust(addr) {
		return false
	}
	g.open[conn] = address
	g.byAddress[address]++
	return true
}

func (g *gate) forget(conn net.Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	address, admitted := g.open[conn]
	if !admitted {
		return
	}
	delete(g.open, conn)
	if g.byAddress[address]--; g.byAddress[address] == 0 {
		delete(g.byAddress, address)
	}
}
