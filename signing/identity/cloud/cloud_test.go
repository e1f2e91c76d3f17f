package cloud_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/kms/apiv1/kmspb"
	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/identity"
	_ "vidimus/signing/identity/cloud"
	"vidimus/signing/signingtest"
	"vidimus/signing/signingtest/kmstest"
	"vidimus/signing/verify"
)

type newKey func(testing.TB, crypto.Signer) *kmstest.Key

// fixture is a key in a cloud, with its certificate in a file.
type fixture struct {
	*kmstest.Key
	t         *testing.T
	authority *signingtest.Authority
	dir       string
	config    signing.Config
}

// newFixture takes a nil key for a new P-256 key.
func newFixture(t *testing.T, cloud newKey, key crypto.Signer) *fixture {
	f := &fixture{t: t, authority: signingtest.NewAuthority(), dir: t.TempDir()}
	t.Cleanup(f.authority.Close)
	signer := f.authority.NewSigner(key)
	f.Key, f.config = cloud(t, signer.Key), signer.Write(f.dir)
	f.config.Key = f.URI
	return f
}

func (f *fixture) open() *signing.Sealer {
	sealer, err := signing.Open(f.t.Context(), f.config)
	require.NoError(f.t, err)
	f.t.Cleanup(sealer.Close)
	return sealer
}

func (f *fixture) openError() error {
	_, err := signing.Open(f.t.Context(), f.config)
	return err
}

// seal fails the test for a file that does not verify.
func (f *fixture) seal(sealer *signing.Sealer) error {
	sealed, err := sealer.Seal(f.t.Context(), signingtest.PlainPDF("(a)", nil), time.Now())
	if err == nil {
		report := verify.New(f.authority.Root.Chain, nil).Verify(sealed.PDF, time.Now())
		require.True(f.t, report.Valid, report.Words("the file"))
	}
	return err
}

func inEachCloud(t *testing.T, test func(t *testing.T, cloud newKey)) {
	sandbox := kmstest.NewSandbox(t)
	for name, cloud := range map[string]newKey{"AWS": sandbox.AWS, "Google": sandbox.Google, "Azure": sandbox.Azure} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cloud)
		})
	}
}

func TestEachKindOfKeySeals(t *testing.T) {
	p384, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	require.NoError(t, err)
	inEachCloud(t, func(t *testing.T, cloud newKey) {
		for _, key := range []crypto.Signer{nil, p384, signingtest.RSAKey()} {
			f := newFixture(t, cloud, key)
			require.NoError(t, f.seal(f.open()))
		}
	})
}

func TestThrottlingAndOutagesAreRetried(t *testing.T) {
	inEachCloud(t, func(t *testing.T, cloud newKey) {
		f := newFixture(t, cloud, nil)
		f.FailNext(kmstest.Throttled)
		sealer := f.open()
		f.FailNext(kmstest.Throttled, kmstest.Outage, kmstest.Throttled, kmstest.Outage) // more than Azure's SDK retries
		require.NoError(t, f.seal(sealer))
		require.NoError(t, sealer.Status().Err)
	})
}

func TestAKeyThatCannotBeUsedStopsTheSealingUntilItWorksAgain(t *testing.T) {
	inEachCloud(t, func(t *testing.T, cloud newKey) {
		f := newFixture(t, cloud, nil)
		sealer := f.open()
		for fault, cause := range map[kmstest.Fault]string{kmstest.Denied: "is denied", kmstest.Disabled: "is disabled", kmstest.Wrong: "signs wrongly"} {
			f.Fail(fault)
			require.ErrorContains(t, f.openError(), cause)
			require.ErrorContains(t, f.seal(sealer), cause)
			require.ErrorContains(t, sealer.Status().Err, cause)
			require.NotContains(t, sealer.Status().Err.Error(), "\n")

			f.Fail(kmstest.None)
			require.Eventually(t, func() bool { return sealer.Status().Err == nil }, time.Minute, 10*time.Millisecond)
			require.NoError(t, f.seal(sealer))
		}
	})
}

func TestAMissingKeyIsRefusedAtStart(t *testing.T) {
	inEachCloud(t, func(t *testing.T, cloud newKey) {
		f := newFixture(t, cloud, nil)
		f.config.Key = strings.Replace(f.URI, "Seal", "Other", 1)
		require.ErrorIs(t, f.openError(), identity.ErrKeyUnusable)
		require.ErrorContains(t, f.openError(), "is not found")
	})
}

func TestANameThatComesToMeanAnotherKeyGivesNoWrongSeal(t *testing.T) {
	sandbox := kmstest.NewSandbox(t)
	for name, c := range map[string]struct {
		cloud         newKey
		suffix        string
		goesOn, moves bool
	}{
		"an alias on AWS":          {cloud: sandbox.AWS, goesOn: true, moves: true},
		"Azure's latest version":   {cloud: sandbox.Azure, moves: true},
		"a fixed version on Azure": {cloud: sandbox.Azure, suffix: "?version=1", goesOn: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.cloud, nil)
			f.config.Key += c.suffix
			sealer, next := f.open(), f.authority.NewSigner(nil)
			f.Rotate(next.Key)
			require.Equal(t, c.goesOn, f.seal(sealer) == nil)
			require.Equal(t, c.goesOn, sealer.Status().Err == nil)

			next.Write(f.dir)
			require.Equal(t, c.moves, sealer.Reload(t.Context()) == nil)
			require.NoError(t, f.seal(sealer))
		})
	}
}

func TestAWrongURIIsRefusedWithTheCauseAndWithoutItsSecret(t *testing.T) {
	sandbox := kmstest.NewSandbox(t)
	aws, google, azure := newFixture(t, sandbox.AWS, nil), newFixture(t, sandbox.Google, nil), newFixture(t, sandbox.Azure, nil)
	pss := newFixture(t, func(t testing.TB, key crypto.Signer) *kmstest.Key {
		return sandbox.GoogleWith(t, key, kmspb.CryptoKeyVersion_RSA_SIGN_PSS_2048_SHA256)
	}, nil)
	for cause, uri := range map[string]string{
		"lacks key-id":          strings.Replace(aws.URI, "key-id", "key", 1),
		"region is unknown":     strings.Replace(aws.URI, "region=eu-central-1;", "", 1),
		"must name a version":   strings.Replace(google.URI, "/cryptoKeyVersions/1", "", 1),
		"its algorithm must be": pss.URI,
		"needs vault and name":  strings.Replace(azure.URI, "name=", "key=", 1),
		"is malformed":          azure.URI + ";version=%",
		"& between attributes":  azure.URI + "?version=1;environment=public",
		"percent-encoded":       azure.URI + "#horse",
		"needs all of":          strings.Replace(azure.URI, "client-id", "client", 1),
		"does not start with":   strings.Replace(azure.URI, "azurekms", "azure", 1),
		"invalid_client":        strings.Replace(azure.URI, kmstest.AzureSecret, "wrong-horse", 1),
	} {
		_, _, err := identity.Source{Key: uri}.OpenKey()
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "horse")
	}
}
