// Package kmstest plays the key services of AWS, Google and Azure on loopback, as their API references describe them.
// Each key's URI names its endpoints and credentials, so that no SDK looks for a metadata service or any other host.
package kmstest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Sandbox is a test's environment without the machine's own cloud settings.
type Sandbox struct {
	tls    *tls.Config
	caFile string
}

// NewSandbox changes the environment, so its test cannot be parallel. Google's and Azure's SDKs trust the servers only
// if the process has not read the system's roots before.
func NewSandbox(t testing.TB) *Sandbox {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); cloudVariable.MatchString(name) {
			t.Setenv(name, "")
		}
	}
	// Only requests for other hosts than loopback go to a proxy.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("an SDK asked for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	sample := httptest.NewTLSServer(nil) // all of them have one certificate
	defer sample.Close()
	s := &Sandbox{
		tls:    &tls.Config{Certificates: sample.TLS.Certificates},
		caFile: save(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sample.Certificate().Raw})),
	}
	for name, value := range map[string]string{
		"HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL, "SSL_CERT_FILE": s.caFile,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"GOOGLE_API_USE_CLIENT_CERTIFICATE": "false",
	} {
		t.Setenv(name, value)
	}
	return s
}

var cloudVariable = regexp.MustCompile(`(?i)^(AWS|AZURE|MSAL|GOOGLE|EXPERIMENTAL_GOOGLE|GCE|GRPC)_|_PROXY$`)

// Fault is a way in which a service fails to sign.
type Fault int

// The faults.
const (
	None      Fault = iota
	Throttled       // over the quota
	Outage          // an error of the service's own
	Denied          // the caller lacks the permission
	Disabled        // the key is switched off
	Wrong           // the signature is of other data
)

// Key is a key in a service.
type Key struct {
	URI   string
	Delay time.Duration // before each signature; set it before the key's first use

	mu       sync.Mutex
	versions []crypto.Signer
	fault    Fault
	next     []Fault
}

// Fail makes every request for a signature fail from now on, until it is called with None.
func (k *Key) Fail(fault Fault) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.fault = fault
}

// FailNext makes the next requests for a signature fail, one in each way.
func (k *Key) FailNext(faults ...Fault) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.next = faults
}

// Rotate adds a version, which an alias or a name without a version then stands for.
func (k *Key) Rotate(key crypto.Signer) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.versions = append(k.versions, key)
}

// version counts from 1, and takes 0 for the latest.
func (k *Key) version(number int) (crypto.Signer, int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if number == 0 {
		number = len(k.versions)
	}
	return k.versions[number-1], number
}

// sign returns a signature or a fault.
func (k *Key) sign(key crypto.Signer, digest []byte, hash crypto.Hash) ([]byte, Fault) {
	time.Sleep(k.Delay)
	k.mu.Lock()
	fault := k.fault
	if len(k.next) > 0 {
		fault, k.next = k.next[0], k.next[1:]
	}
	k.mu.Unlock()
	if fault == Wrong {
		digest[0]++
	} else if fault != None {
		return nil, fault
	}
	return must(key.Sign(rand.Reader, digest, hash)), None
}

func serve(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	return server
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller may have gone
}

func save(t testing.TB, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("kmstest: " + err.Error())
	}
	return value
}

// hashOf returns the digest that a service takes for a key.
func hashOf(key crypto.Signer) crypto.Hash {
	if key, ok := key.(*ecdsa.PrivateKey); ok && key.Params().BitSize == 384 {
		return crypto.SHA384
	}
	return crypto.SHA256
}
