package signing_test

import (
	"crypto/x509"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

func TestARevocationSignedWithPSSStopsEveryLevelAndFailsVerification(t *testing.T) {
	w := newWorld(t)
	w.UseOpenSSLResponder(testenv.Program(t, "openssl"), w.dir, w.NewResponder(signingtest.RSAKey()), "-rsigopt rsa_padding_mode:pss")
	w.signer = w.NewSigner(nil, func(cert *x509.Certificate) { cert.CRLDistributionPoints = nil })
	url := w.tsa(signingtest.TSAOptions{}).URL
	sealed := seal(t, w.open(signing.LevelLT, url), plainPDF())
	w.requireValid(sealed, signing.LevelLT)
	require.Equal(t, verify.Good, w.verify(sealed, time.Now()).Revocation.Status)

	w.Revoke(w.signer.Chain[0], time.Now().Add(-time.Hour))
	for _, level := range []signing.Level{signing.LevelB, signing.LevelT, signing.LevelLT, signing.LevelLTA} {
		_, err := signing.Open(t.Context(), w.config(level, url))
		require.ErrorContains(t, err, "was revoked at", level)
	}
	require.EqualValues(t, "revoked", w.verify(extend(t, url, sealed).PDF, time.Now()).Problems[0].Code)
}

func TestARevocationThatMayBeGenuineIsNoOutage(t *testing.T) {
	w := newWorld(t)
	openssl := testenv.Program(t, "openssl")
	w.CRLDown.Store(true)
	w.Revoke(w.signer.Chain[0], time.Now().Add(-time.Hour))

	w.UseOpenSSLResponder(openssl, w.dir, newWorld(t).NewResponder(nil), "")
	sealer := w.open(signing.LevelB)
	require.NoError(t, sealer.Status().Err, "a stranger revokes nothing")

	w.UseOpenSSLResponder(openssl, w.dir, w.NewResponder(nil, func(cert *x509.Certificate) { cert.NotAfter = time.Now().Add(-time.Hour) }), "")
	require.ErrorContains(t, sealer.Reload(t.Context()), "could not be verified")
	require.ErrorContains(t, sealer.Status().Err, "was revoked at")
}

func TestOnlyALaterAnswerUndoesARevocation(t *testing.T) {
	w := newWorld(t)
	w.UseOpenSSLResponder(testenv.Program(t, "openssl"), w.dir, w.NewResponder(nil), "")
	sealer := w.open(signing.LevelB)
	w.Revoke(w.signer.Chain[0], time.Now().Add(-time.Hour))
	require.ErrorContains(t, sealer.Reload(t.Context()), "was revoked at")

	w.Reinstate()
	w.OCSPDown.Store(true)
	require.ErrorContains(t, sealer.Reload(t.Context()), "was revoked at", "the CRL is a minute older than the OCSP response")
	w.OCSPDown.Store(false)
	require.Eventually(t, func() bool { return sealer.Reload(t.Context()) == nil }, time.Minute, 200*time.Millisecond)
}
