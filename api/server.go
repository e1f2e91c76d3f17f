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
		ConnState:      newConnLimiter(trustedProxies, maxConnections, maxAddressConnections).observe,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelDebug), // failed handshakes, mostly
	}
}

// A connLimiter closes new connections beyond its limits, so that one address cannot take them all.
type connLimiter struct {
	proxies           proxies
	total, perAddress int

	mu        sync.Mutex
	open      map[net.Conn]string // to the address it counts for
	byAddress map[string]int
}

func newConnLimiter(trusted proxies, total, perAddress int) *connLimiter {
	return &connLimiter{proxies: trusted, total: total, perAddress: perAddress, open: map[net.Conn]string{}, byAddress: map[string]int{}}
}

func (l *connLimiter) observe(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if !l.admit(conn) {
			conn.Close()
		}
	case http.StateClosed, http.StateHijacked:
		l.forget(conn)
	}
}

func (l *connLimiter) admit(conn net.Conn) bool {
	addr := parseAddress(conn.RemoteAddr().String())
	address := quota.Address(addr)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.total || l.byAddress[address] >= l.perAddress && !l.proxies.trust(addr) {
		return false
	}
	l.open[conn] = address
	l.byAddress[address]++
	return true
}

func (l *connLimiter) forget(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	address, admitted := l.open[conn]
	if !admitted {
		return
	}
	delete(l.open, conn)
	if l.byAddress[address]--; l.byAddress[address] == 0 {
		delete(l.byAddress, address)
	}
}
