package buckettest

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// A Fault answers a request in the server's place, and may pass it on.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Proxy stands between a bucket and its user.
type Proxy struct {
	URL   string // of the bucket, through the proxy
	fault atomic.Pointer[Fault]
}

// NewProxy listens on loopback until the test ends.
func NewProxy(t testing.TB, b *Bucket) *Proxy {
	p := &Proxy{}
	server := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: b.Addr})
	server.ErrorLog = log.New(io.Discard, "", 0)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := p.fault.Load(); fault != nil {
			(*fault)(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(listener.Close)
	p.URL = strings.Replace(b.URL, b.Addr, listener.Listener.Addr().String(), 1)
	return p
}

// Fail holds until Heal.
func (p *Proxy) Fail(fault Fault) { p.fault.Store(&fault) }

// Heal passes every request on again.
func (p *Proxy) Heal() { p.fault.Store(nil) }

// FailWrites reports each write and deletion as failed, after storing or losing it. The status is one that the
// libraries do not retry, so that their user meets every failure.
func FailWrites(stored bool) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			server.ServeHTTP(w, r)
			return
		}
		if stored {
			server.ServeHTTP(httptest.NewRecorder(), r)
		}
		w.WriteHeader(http.StatusInsufficientStorage)
	}
}
