package main

import (
	"crypto/rand"
	"crypto/x509"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

func newAuthority(t testing.TB, options signingtest.TSAOptions) (*signingtest.Authority, *signingtest.TSA) {
	authority := signingtest.NewAuthority()
	t.Cleanup(authority.Close)
	tsa := authority.NewTSA(options)
	t.Cleanup(tsa.Close)
	return authority, tsa
}

// TestSigningTranscripts gives each transcript a provider's identity in $PROVIDER, and its timestamp server in $TSA.
func TestSigningTranscripts(t *testing.T) {
	authority, tsa := newAuthority(t, signingtest.TSAOptions{})
	provider := t.TempDir()
	authority.NewSigner(nil).Write(provider)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "signing"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PROVIDER", provider)
			env.Setenv("TSA", tsa.URL)
			return nil
		},
	})
}

// sealingFront is a front that is ready to seal, with one client.
type sealingFront struct{ apiCaller }

func startSealingFront(t testing.TB, flags ...string) *sealingFront {
	data := filepath.Join(t.TempDir(), "data")
	f := &sealingFront{startFront(t, append(flags, "--data", data)...).as(addClient(t, data))}
	require.Eventually(t, func() bool { return f.ready() == nil }, time.Minute, 5*time.Millisecond)
	return f
}

func (f *sealingFront) ready() error { return probe(f.url + "/readyz") }

// seal returns the status 0 when no answer came.
func (f *sealingFront) seal(document []byte) (status int, pdf []byte) {
	answer, err := f.try(http.MethodPost, wire.PathEvidence, document,
		"Idempotency-Key: "+rand.Text(), "Accept: application/pdf", "Cache-Control: no-cache")
	if err != nil {
		return 0, []byte(err.Error())
	}
	return answer.status, answer.body
}

// hangUp sends SIGHUP, and reports whether the identity was taken.
func (f *sealingFront) hangUp(t *testing.T) bool {
	seen := len(f.Log())
	f.Signal(syscall.SIGHUP)
	require.Eventually(t, func() bool { return strings.Contains(f.Log()[seen:], "reloaded") }, time.Minute, 5*time.Millisecond)
	return !strings.Contains(f.Log()[seen:], "not reloaded")
}

var receipt = []byte(`{"title": "Receipt"}`)

func TestSIGHUPRotatesTheIdentityWithoutLosingACall(t *testing.T) {
	t.Parallel()
	authority, tsa := newAuthority(t, signingtest.TSAOptions{Delay: 10 * time.Millisecond})
	dir := t.TempDir()
	files := authority.NewSigner(nil).Write(dir)
	front := startSealingFront(t, "--key", files.Key, "--cert", files.Cert, "--tsa", tsa.URL, "--level", "B-LTA")

	var signers sync.Map
	var stop atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer stop.Store(true)
	for range 4 {
		callers.Go(func() {
			for !stop.Load() {
				status, pdf := front.seal(receipt)
				report := verify.New(authority.Root.Chain, nil).Verify(pdf, time.Now())
				if !assert.True(t, status == http.StatusCreated && report.Valid && report.Level == signing.LevelLTA, "%d %s", status, report.Words("")) {
					return
				}
				signers.Store(report.Signer.Name, true)
			}
		})
	}
	for _, name := range []string{"Second", "Third", "Fourth"} {
		authority.NewSigner(nil, func(cert *x509.Certificate) { cert.Subject.CommonName = name }).Write(dir)
		require.True(t, front.hangUp(t))
		require.Eventually(t, func() bool { _, seen := signers.Load(name); return seen }, time.Minute, 5*time.Millisecond)
	}
	authority.NewSigner(nil, func(cert *x509.Certificate) { cert.NotAfter = time.Now().Add(-time.Hour) }).Write(dir)
	require.False(t, front.hangUp(t))
	status, _ := front.seal(receipt)
	require.Equal(t, http.StatusCreated, status, "the last good identity stays")
}

func TestACertificateThatLapsesTurnsReadinessOff(t *testing.T) {
	t.Parallel()
	for cause, lapse := range map[string]func(t *testing.T, front *sealingFront, authority *signingtest.Authority, dir string){
		"expired at": func(t *testing.T, front *sealingFront, authority *signingtest.Authority, dir string) {
			// A slow machine may find the certificate expired already.
			for life, taken := time.Second, false; !taken; life *= 2 {
				authority.NewSigner(nil, func(cert *x509.Certificate) { cert.NotAfter = time.Now().Add(life) }).Write(dir)
				taken = front.hangUp(t)
			}
		},
		"was revoked at": func(t *testing.T, front *sealingFront, authority *signingtest.Authority, dir string) {
			authority.Validity.Store(int64(2 * time.Second))
			signer := authority.NewSigner(nil)
			signer.Write(dir)
			require.True(t, front.hangUp(t))
			authority.Revoke(signer.Chain[0], time.Now())
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			authority, _ := newAuthority(t, signingtest.TSAOptions{})
			dir := t.TempDir()
			files := authority.NewSigner(nil).Write(dir)
			front := startSealingFront(t, "--key", files.Key, "--cert", files.Cert)

			lapse(t, front, authority, dir)
			require.Eventually(t, func() bool { return strings.Contains(front.Log(), "sealing has stopped") }, time.Minute, 10*time.Millisecond)
			_, logged, _ := strings.Cut(front.Log(), "sealing has stopped")
			require.Contains(t, logged, cause)
			require.ErrorContains(t, front.ready(), "503")
			status, _ := front.seal(receipt)
			require.Equal(t, http.StatusServiceUnavailable, status)

			authority.NewSigner(nil).Write(dir)
			require.True(t, front.hangUp(t))
			require.NoError(t, front.ready())
			status, _ = front.seal(receipt)
			require.Equal(t, http.StatusCreated, status)
		})
	}
}

// BenchmarkSlowTSA calls a front over HTTP, 128 calls at once. Its one `vidimus worker` has default flags, and seals at
// B-T with a timestamp server that takes 100 ms. The first second, in which the worker finds its pace, is left out.
func BenchmarkSlowTSA(b *testing.B) {
	_, tsa := newAuthority(b, signingtest.TSAOptions{Delay: 100 * time.Millisecond})
	redis, identity := testenv.Redis(b), b.TempDir()
	mustRun(b, "keygen", "--data", identity)
	startWorker(b, "--redis", redis.URL, "--data", identity, "--tsa", tsa.URL)
	front, document := startSealingFront(b, "--workers", "0", "--redis", redis.URL), testenv.Sample(b, "signing-audit")

	var stop atomic.Bool
	var done atomic.Int64
	var callers sync.WaitGroup
	for range 128 {
		callers.Go(func() {
			for !stop.Load() {
				if status, answer := front.seal(document); !assert.Equal(b, http.StatusCreated, status, "%.300s", answer) {
					return
				}
				done.Add(1)
			}
		})
	}
	time.Sleep(time.Second)
	before := done.Load()
	for b.Loop() {
		time.Sleep(5 * time.Second)
	}
	b.ReportMetric(float64(done.Load()-before)/b.Elapsed().Seconds(), "documents/s")
	b.ReportMetric(0, "ns/op")
	stop.Store(true)
	callers.Wait()
	require.GreaterOrEqual(b, tsa.Requests.Load(), done.Load(), "each document has its own timestamp")
}
