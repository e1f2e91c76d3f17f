package signing_test

import (
	"crypto/x509"
	"encoding/asn1"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

func TestAServerThatWasNotProbedIsPassedOverIfItsChainWouldNotVerify(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var odd *signingtest.TSA
	odd = w.tsa(signingtest.TSAOptions{
		Certificate: critical([]int{2, 999, 3}, asn1.NullBytes),
		Intercept: func(answer http.ResponseWriter, _ *http.Request) bool {
			atStart := odd.Requests.Load() == 1
			if atStart {
				answer.WriteHeader(http.StatusServiceUnavailable)
			}
			return atStart
		},
	})
	sealer := w.open(signing.LevelLT, odd.URL)
	_, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, "critical extension 2.999.3")

	extender, err := signing.NewExtender([]string{odd.URL, w.tsa(signingtest.TSAOptions{}).URL}, "", nil)
	require.NoError(t, err)
	extended, err := extender.Extend(t.Context(), seal(t, w.open(signing.LevelB), plainPDF()))
	require.NoError(t, err)
	for _, stamp := range w.verify(extended.PDF, time.Now()).Timestamps {
		require.True(t, stamp.Trusted, stamp.Doubt)
	}
}

func TestAReloadThatWouldLoseTheTimestampServersIssuersIsRefused(t *testing.T) {
	t.Parallel()
	w, other := newWorld(t), newWorld(t)
	tsa := other.tsa(signingtest.TSAOptions{Certificate: func(cert *x509.Certificate) { cert.IssuingCertificateURL = nil }})
	config := w.config(signing.LevelLT, tsa.URL)
	require.NoError(t, os.WriteFile(config.Cert, signingtest.PEM(append(tsa.Chain[1:], w.signer.Chain...)...), 0o600))
	sealer := open(t, config)

	w.NewSigner(nil).Write(w.dir)
	require.ErrorContains(t, sealer.Reload(t.Context()), "add it to --cert")
	report := verify.New(w.Root.Chain, other.Root.Chain).Verify(seal(t, sealer, plainPDF()), time.Now())
	require.Equal(t, verify.TimestampClock, report.Clock)
}
