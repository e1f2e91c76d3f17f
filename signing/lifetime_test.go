package signing_test

import (
	"crypto/x509"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

func TestACertificateThatExpiresStopsSealing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := signing.Config{DataDir: t.TempDir(), MayCreate: true}
		sealer := open(t, config)
		time.Sleep(time.Until(sealer.Status().NotAfter))
		require.NoError(t, sealer.Status().Err)

		time.Sleep(time.Second)
		require.ErrorContains(t, sealer.Status().Err, "expired at")
		_, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
		require.ErrorContains(t, err, "expired at")
		_, err = signing.Open(t.Context(), config)
		require.ErrorContains(t, err, "expired at")
	})
}

func TestARevokedCertificateStopsSealingUntilItIsReplaced(t *testing.T) {
	for name, pick := range map[string]func(*world) *x509.Certificate{
		"the signer's, by OCSP": func(w *world) *x509.Certificate { return w.signer.Chain[0] },
		"its issuer's, by CRL":  func(w *world) *x509.Certificate { return w.Issuing.Chain[0] },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			config := w.config("")
			w.Validity.Store(int64(2 * time.Second))
			sealer := open(t, config)
			require.NoError(t, sealer.Status().Err)

			w.Revoke(pick(w), time.Now())
			require.Eventually(t, func() bool { return sealer.Status().Err != nil }, time.Minute, time.Millisecond)
			_, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
			require.ErrorContains(t, err, "was revoked at")
			_, err = signing.Open(t.Context(), config)
			require.ErrorContains(t, err, "was revoked at")

			w.OCSPDown.Store(true)
			w.CRLDown.Store(true)
			require.ErrorContains(t, sealer.Reload(t.Context()), "was revoked at", "an outage clears nothing")

			w.Root.Issue("Replacement", nil).Write(w.dir)
			require.NoError(t, sealer.Reload(t.Context()))
			w.requireValid(seal(t, sealer, plainPDF()), signing.LevelB)
		})
	}
}

func TestValidationDataIsCachedUntilItsNextUpdate(t *testing.T) {
	w := newWorld(t)
	sealer := w.open(signing.LevelLT, w.tsa(signingtest.TSAOptions{}).URL)
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			_, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
			assert.NoError(t, err)
		})
	}
	all.Wait()
	require.EqualValues(t, 3, w.Requests.Load(), "one each for the signer, the TSA and their issuer")
}

func TestAnAuthorityThatFailsNeverLowersTheLevel(t *testing.T) {
	w := newWorld(t)
	tsa := w.tsa(signingtest.TSAOptions{})
	w.OCSPDown.Store(true)
	sealed := seal(t, w.open(signing.LevelLT, tsa.URL), plainPDF())
	w.requireValid(sealed, signing.LevelLT)
	require.NotContains(t, string(sealed), "/OCSPs", "CRLs stand in")

	w.Validity.Store(int64(-time.Second))
	_, err := w.open(signing.LevelLT, tsa.URL).Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, "out of date")

	w.CRLDown.Store(true)
	sealer := w.open(signing.LevelLT, tsa.URL)
	before := tsa.Requests.Load()
	_, err = sealer.Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, "no revocation data")
	require.Equal(t, before, tsa.Requests.Load(), "no timestamp is wasted")
	w.requireValid(seal(t, w.open(signing.LevelB), plainPDF()), signing.LevelB)
}

func TestARevokedTSAIsNotUsedForLongTermSeals(t *testing.T) {
	w := newWorld(t)
	tsa := w.tsa(signingtest.TSAOptions{})
	w.Revoke(tsa.Chain[0], time.Now())
	sealer := w.open(signing.LevelLT, tsa.URL)
	_, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, `"Example TSA" was revoked`)
	require.NoError(t, sealer.Status().Err, "the signer is not to blame")
	require.EqualValues(t, 2, tsa.Requests.Load(), "the probe, and no second try")

	next := w.tsa(signingtest.TSAOptions{})
	w.requireValid(seal(t, w.open(signing.LevelLTA, tsa.URL, next.URL), plainPDF()), signing.LevelLTA)
}

func TestMissingIssuersAreDownloadedOrAskedFor(t *testing.T) {
	w := newWorld(t)
	url := w.tsa(signingtest.TSAOptions{}).URL
	w.signer.Chain = w.signer.Chain[:1]
	sealer := w.open(signing.LevelLT, url)
	require.Equal(t, w.Root.Chain[0].Raw, sealer.Status().Root)
	w.requireValid(seal(t, sealer, plainPDF()), signing.LevelLT)

	w.signer = w.Root.Issue("Orphan", nil)
	w.signer.Chain = w.signer.Chain[:1]
	_, err := signing.Open(t.Context(), w.config(signing.LevelLT, url))
	require.ErrorContains(t, err, "add it to --cert")
	w.requireValid(seal(t, w.open(signing.LevelT, url), plainPDF()), signing.LevelT)
}

func TestASelfIssuedIdentityReachesEveryLevel(t *testing.T) {
	w := newWorld(t)
	dir := t.TempDir()
	sealer := open(t, signing.Config{DataDir: filepath.Join(dir, "new"), MayCreate: true, Level: signing.LevelLTA, TSAs: []string{w.tsa(signingtest.TSAOptions{}).URL}})
	root, err := x509.ParseCertificate(sealer.Status().Root)
	require.NoError(t, err)
	report := verify.New([]*x509.Certificate{root}, w.Root.Chain).Verify(seal(t, sealer, plainPDF()), time.Now())
	require.True(t, report.Valid)
	require.Equal(t, signing.LevelLTA, report.Level)
	require.Equal(t, verify.TimestampClock, report.Clock)
	require.Equal(t, verify.Unpublished, report.Revocation.Status)
}

func TestAnArchiveOutlivesItsCertificates(t *testing.T) {
	w := newWorld(t)
	first := w.tsa(signingtest.TSAOptions{})
	second := w.tsa(signingtest.TSAOptions{Certificate: func(cert *x509.Certificate) { cert.NotAfter = time.Now().Add(20 * year) }})
	basic, archived := seal(t, w.open(signing.LevelB), plainPDF()), seal(t, w.open(signing.LevelLTA, first.URL), plainPDF())
	w.Age.Store(int64(-2 * time.Second)) // as if time had passed
	extended := extend(t, second.URL, archived)
	require.Equal(t, second.Chain[0].NotAfter, extended.RenewBy)
	require.Empty(t, extended.Warnings)
	first.Close()
	second.Close()
	w.Close()

	after := func(years int) time.Time { return time.Now().Add(time.Duration(years) * year) }
	require.EqualValues(t, "expired", w.verify(basic, after(2)).Problems[0].Code)
	report := w.verify(archived, after(2))
	require.True(t, report.Valid, "the signer's certificate has expired, the timestamp's has not")
	require.Equal(t, verify.Good, report.Revocation.Status)
	require.Equal(t, verify.TimestampClock, report.Clock)
	require.EqualValues(t, "expired", w.verify(archived, after(15)).Problems[0].Code)
	require.True(t, w.verify(extended.PDF, after(15)).Valid)
	require.False(t, w.verify(extended.PDF, after(25)).Valid)
}

func TestARevocationAfterTheTimestampLeavesTheSealStanding(t *testing.T) {
	w := newWorld(t)
	url := w.tsa(signingtest.TSAOptions{}).URL
	sealed := seal(t, w.open(signing.LevelT, url), plainPDF())
	w.Revoke(w.signer.Chain[0], time.Now().Add(time.Second))
	extended := extend(t, url, sealed)
	require.Contains(t, extended.Warnings[0], "was revoked")
	report := w.verify(extended.PDF, time.Now().Add(time.Minute))
	require.True(t, report.Valid)
	require.Equal(t, verify.RevokedLater, report.Revocation.Status)
}

func TestExtendingNeedsOnlyTheAuthoritiesThatTheFileStillDependsOn(t *testing.T) {
	w, elsewhere := newWorld(t), newWorld(t)
	url := elsewhere.tsa(signingtest.TSAOptions{}).URL
	stamped, archived := seal(t, w.open(signing.LevelT, url), plainPDF()), seal(t, w.open(signing.LevelLTA, url), plainPDF())
	w.Close()
	require.Contains(t, extend(t, url, archived).Warnings[0], "no revocation data")

	extender, err := signing.NewExtender([]string{url}, "", nil)
	require.NoError(t, err)
	_, err = extender.Extend(t.Context(), stamped)
	require.ErrorContains(t, err, "no revocation data")
	_, err = extender.Extend(t.Context(), append(archived, "more"...))
	require.ErrorContains(t, err, "appended")
}

func TestAnArchiveTimestampFromAnotherTSAGetsItsValidationData(t *testing.T) {
	w := newWorld(t)
	var asked atomic.Int64
	first := w.tsa(signingtest.TSAOptions{Intercept: func(w http.ResponseWriter, _ *http.Request) bool {
		failing := asked.Add(1) > 2 // after the probe and the signature's timestamp
		if failing {
			w.WriteHeader(http.StatusBadGateway)
		}
		return failing
	}})
	second := w.tsa(signingtest.TSAOptions{})
	sealed := seal(t, w.open(signing.LevelLTA, first.URL, second.URL), plainPDF())
	w.requireValid(sealed, signing.LevelLTA)
	require.EqualValues(t, 1, second.Requests.Load())
	require.EqualValues(t, 4, w.Requests.Load(), "the signer, their issuer and both TSAs")
}
