package revocation_test

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ocsp"

	"vidimus/signing/internal/revocation"
	"vidimus/signing/signingtest"
)

func TestOnlyTheIssuerOrItsResponderMayAnswer(t *testing.T) {
	a := signingtest.NewAuthority()
	defer a.Close()
	signer, issuer := a.NewSigner(nil), a.Issuing.Chain[0]
	forOCSP := func(cert *x509.Certificate) { cert.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageOCSPSigning} }
	check := func(by signingtest.Credential, status int) error {
		response := ocsp.Response{Status: status, SerialNumber: signer.Chain[0].SerialNumber, ThisUpdate: time.Now(), Certificate: by.Chain[0]}
		raw, err := ocsp.CreateResponse(issuer, by.Chain[0], response, by.Key)
		require.NoError(t, err)
		_, err = revocation.FromOCSP(raw, signer.Chain[0], issuer)
		return err
	}
	require.NoError(t, check(a.Issuing, ocsp.Good))
	require.NoError(t, check(a.NewSigner(nil, forOCSP), ocsp.Good))
	require.ErrorIs(t, check(a.Issuing, ocsp.Unknown), revocation.ErrUnrelated)
	require.ErrorContains(t, check(signer, ocsp.Good), "not signed for")
	require.ErrorContains(t, check(a.Root.Issue("Stranger", nil, forOCSP), ocsp.Good), "not signed for")
}

func TestAPartialListDoesNotClearACertificate(t *testing.T) {
	a := signingtest.NewAuthority()
	defer a.Close()
	cert := a.NewSigner(nil).Chain[0]
	tagged := func(content []byte, tags ...byte) []byte {
		for _, tag := range tags {
			content = append([]byte{tag, byte(len(content))}, content...)
		}
		return content
	}
	scope := func(content []byte) pkix.Extension {
		return pkix.Extension{Id: []int{2, 5, 29, 28}, Critical: true, Value: tagged(content, 0x30)}
	}
	point := func(address string) pkix.Extension { return scope(tagged([]byte(address), 0x86, 0xa0, 0xa0)) }
	for name, test := range map[string]struct {
		extension pkix.Extension
		want      error
	}{
		"its own part": {point(cert.CRLDistributionPoints[0]), nil},
		"another part": {point("http://example.com/2.crl"), revocation.ErrUnrelated},
		"only CAs":     {scope(tagged([]byte{0xff}, 0x82)), revocation.ErrUnrelated},
		"a delta":      {pkix.Extension{Id: []int{2, 5, 29, 27}, Critical: true, Value: []byte{2, 1, 1}}, revocation.ErrUnrelated},
	} {
		template := &x509.RevocationList{Number: big.NewInt(2), NextUpdate: time.Now().Add(time.Hour), ExtraExtensions: []pkix.Extension{test.extension}}
		der, err := x509.CreateRevocationList(rand.Reader, template, a.Issuing.Chain[0], a.Issuing.Key)
		require.NoError(t, err)
		list, err := x509.ParseRevocationList(der)
		require.NoError(t, err)
		_, err = revocation.FromCRL(list, cert, a.Issuing.Chain[0])
		require.ErrorIs(t, err, test.want, name)
	}
}
