package signing_test

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/digitorus/timestamp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/signingtest"
)

func answering(status int) signingtest.TSAOptions {
	return signingtest.TSAOptions{Intercept: func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(status)
		return true
	}}
}

func TestABadTSAIsRefusedAtStartOrPassedOver(t *testing.T) {
	w := newWorld(t)
	good := w.tsa(signingtest.TSAOptions{})
	for cause, options := range map[string]signingtest.TSAOptions{
		"of other data":            {Alter: func(token *timestamp.Timestamp) { token.HashedMessage[0]++ }},
		"lacks the nonce":          {Alter: func(token *timestamp.Timestamp) { token.Nonce = big.NewInt(1) }},
		"away from this machine's": {Alter: func(token *timestamp.Timestamp) { token.Time = token.Time.Add(-time.Hour) }},
		"lacks its signer's":       {Alter: func(token *timestamp.Timestamp) { token.AddTSACertificate = false }},
		"not one for timestamping": {Certificate: func(cert *x509.Certificate) { cert.ExtraExtensions = nil }},
		"was not valid at":         {Certificate: func(cert *x509.Certificate) { cert.NotAfter = time.Now().Add(-time.Hour) }},
		"not a timestamp response": answering(http.StatusOK),
		"404 Not Found":            answering(http.StatusNotFound),
	} {
		bad := w.tsa(options)
		_, err := signing.Open(t.Context(), w.config("", bad.URL))
		require.ErrorContains(t, err, cause)

		sealer := w.open("", bad.URL, good.URL)
		w.requireValid(seal(t, sealer, plainPDF()), signing.LevelT)
		require.NotZero(t, sealer.Status().TSAFailures)
	}

	forger := w.tsa(signingtest.TSAOptions{})
	forger.Key = good.Key
	_, err := signing.Open(t.Context(), w.config("", forger.URL))
	require.ErrorContains(t, err, "not made by the key of its certificate")
}

func TestATSAThatIsAwayNeverLowersTheLevel(t *testing.T) {
	w := newWorld(t)
	sealer := w.open("", w.tsa(signingtest.TSAOptions{Intercept: func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "120")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}}).URL)
	sealed, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, "429 Too Many Requests")
	require.Nil(t, sealed.PDF)
	require.EqualValues(t, 1, sealer.Status().TSAFailures, "it was left alone, as it asked")
}

func TestTSACredentialsAreSentAndNeverShown(t *testing.T) {
	w := newWorld(t)
	tsa := w.tsa(signingtest.TSAOptions{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		user, password, _ := r.BasicAuth()
		refused := user != "archive" || password != "se/cret"
		if refused {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return refused
	}})
	with := func(password string) string {
		return strings.Replace(tsa.URL, "//", "//archive:"+password+"@", 1) + "/?key=secret"
	}
	w.requireValid(seal(t, w.open("", with("se%2Fcret")), plainPDF()), signing.LevelT)

	_, err := signing.Open(t.Context(), w.config("", with("secret")))
	require.ErrorContains(t, err, "401 Unauthorized")
	require.NotContains(t, err.Error(), "secret")

	tsa.Close()
	_, err = w.open("", with("secret")).Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, "connection refused")
	require.NotContains(t, err.Error(), "secret")
}

func TestATokenLargerThanAnyBeforeFits(t *testing.T) {
	w := newWorld(t)
	var size atomic.Int64
	sealer := w.open(signing.LevelLTA, w.tsa(signingtest.TSAOptions{Alter: func(token *timestamp.Timestamp) {
		token.ExtraExtensions = []pkix.Extension{{Id: []int{2, 999, 2}, Value: make([]byte, size.Load())}}
	}}).URL)
	for _, next := range []int64{70_000, 0} {
		size.Store(next)
		w.requireValid(seal(t, sealer, append(make([]byte, 0, 1<<20), plainPDF()...)), signing.LevelLTA)
	}
}

func TestConnectionsToATSAAreKeptForEverySealInFlight(t *testing.T) {
	const inFlight = 40
	w := newWorld(t)
	var together atomic.Pointer[sync.WaitGroup]
	tsa := w.tsa(signingtest.TSAOptions{Intercept: func(http.ResponseWriter, *http.Request) bool {
		if gate := together.Load(); gate != nil {
			gate.Done()
			gate.Wait()
		}
		return false
	}})
	sealer := w.open("", tsa.URL)
	for range 4 {
		var gate, all sync.WaitGroup
		gate.Add(inFlight)
		together.Store(&gate)
		for range inFlight {
			all.Go(func() {
				_, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
				assert.NoError(t, err)
			})
		}
		all.Wait()
	}
	require.Less(t, tsa.Connections.Load(), int64(2*inFlight))
}
