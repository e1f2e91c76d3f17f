package api

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// proxies are the networks whose X-Forwarded-* headers are believed.
type proxies []netip.Prefix

func (p proxies) trust(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// caller returns the address that a request came from: the last one in X-Forwarded-For that a trusted proxy wrote.
// Whatever stands to the left of it was written by the caller.
func (p proxies) caller(r *http.Request) netip.Addr {
	addr := parseAddress(r.RemoteAddr)
	for _, line := range slices.Backward(r.Header["X-Forwarded-For"]) {
		for _, hop := range slices.Backward(strings.Split(line, ",")) {
			earlier := parseAddress(strings.TrimSpace(hop))
			if !p.trust(addr) || !earlier.IsValid() {
				return addr
			}
			addr = earlier
		}
	}
	return addr
}

// parseAddress reads an IP address, with or without a port. Anything else gives the zero Addr.
func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	addr := withPort.Addr()
	if err != nil {
		addr, _ = netip.ParseAddr(strings.Trim(text, "[]"))
	}
	return addr.Unmap().WithZone("")
}
