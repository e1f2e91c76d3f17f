// Package signingtest gives tests and benchmarks a certificate authority and timestamp servers on loopback.
// Like net/http/httptest, it panics when it cannot set itself up.
package signingtest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"vidimus/signing"
)

const year = 365 * 24 * time.Hour

// Authority is a root and an issuing CA under it, with their OCSP responder and CRLs.
// The issuing CA's certificate is on the root's CRL; those under it name both OCSP and a CRL.
type Authority struct {
	Root, Issuing Credential

	OCSPDown, CRLDown atomic.Bool
	Requests          atomic.Int64 // for OCSP responses and CRLs
	Validity          atomic.Int64 // of those, as a time.Duration; an hour at first
	Age               atomic.Int64 // how long before the request they are dated, as a time.Duration; a minute at first
	NoNextUpdate      atomic.Bool  // in OCSP responses
	Version1CRLs      atomic.Bool

	server    *httptest.Server
	responder Credential
	mu        sync.Mutex
	revoked   []x509.RevocationListEntry
	openssl   *openSSL
	alterOCSP func([]byte) []byte
}

// Credential is a key with its chain, from its own certificate to the root.
type Credential struct {
	Key   crypto.Signer
	Chain []*x509.Certificate
}

// Option changes a certificate before it is issued.
type Option func(*x509.Certificate)

// NewAuthority starts one. Close it after use.
func NewAuthority() *Authority {
	a := &Authority{}
	a.Validity.Store(int64(time.Hour))
	a.Age.Store(int64(time.Minute))
	a.server = httptest.NewServer(a.routes())
	isCA := func(cert *x509.Certificate) {
		cert.IsCA, cert.KeyUsage, cert.NotAfter = true, x509.KeyUsageCertSign|x509.KeyUsageCRLSign, time.Now().Add(30*year)
	}
	a.Root = Credential{}.Issue("Example Root "+rand.Text()[:4], nil, isCA)
	a.Issuing = a.Root.Issue("Example Issuing CA", nil, isCA, func(cert *x509.Certificate) {
		cert.CRLDistributionPoints, cert.IssuingCertificateURL = []string{a.server.URL + "/root.crl"}, []string{a.server.URL + "/root.cer"}
	})
	a.responder = a.NewResponder(nil)
	return a
}

// NewResponder issues a certificate that may answer OCSP requests for the issuing CA. A nil key stands for a new P-256 key.
func (a *Authority) NewResponder(key crypto.Signer, options ...Option) Credential {
	return a.Issuing.Issue("Example OCSP", key, append([]Option{func(cert *x509.Certificate) {
		cert.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageOCSPSigning}
		cert.ExtraExtensions = []pkix.Extension{{Id: []int{1, 3, 6, 1, 5, 5, 7, 48, 1, 5}, Value: []byte{5, 0}}} // no check
	}}, options...)...)
}

// Close stops the authority's server.
func (a *Authority) Close() { a.server.Close() }

// NewSigner issues a sealing certificate for a year. A nil key stands for a new P-256 key.
func (a *Authority) NewSigner(key crypto.Signer, options ...Option) Credential {
	return a.issue("Example Seal", key, append([]Option{func(cert *x509.Certificate) {
		cert.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageEmailProtection}
	}}, options...))
}

func (a *Authority) issue(name string, key crypto.Signer, options []Option) Credential {
	return a.Issuing.Issue(name, key, append([]Option{func(cert *x509.Certificate) {
		cert.OCSPServer, cert.CRLDistributionPoints = []string{a.server.URL + "/ocsp"}, []string{a.server.URL + "/issuing.crl"}
		cert.IssuingCertificateURL = []string{a.server.URL + "/issuing.cer"}
	}}, options...)...)
}

// Issue certifies a key, or a new P-256 key if it is nil. The zero Credential issues a root.
func (c Credential) Issue(name string, key crypto.Signer, options ...Option) Credential {
	if key == nil {
		key = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	}
	cert := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: time.Now().Add(year),
		BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageContentCommitment,
	}
	for _, option := range options {
		option(cert)
	}
	issuer, issuerKey := cert, key
	if c.Key != nil {
		issuer, issuerKey = c.Chain[0], c.Key
	}
	cert = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, cert, issuer, key.Public(), issuerKey))))
	return Credential{Key: key, Chain: append([]*x509.Certificate{cert}, c.Chain...)}
}

// Write saves key.pem, cert.pem and the root as ca.pem in a folder, and returns a configuration that seals with them.
func (c Credential) Write(dir string) signing.Config {
	config := signing.Config{Key: filepath.Join(dir, "key.pem"), Cert: filepath.Join(dir, "cert.pem")}
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(c.Key))})
	check(os.WriteFile(config.Key, key, 0o600))
	check(os.WriteFile(config.Cert, PEM(c.Chain...), 0o600))
	check(os.WriteFile(filepath.Join(dir, "ca.pem"), PEM(c.Chain[len(c.Chain)-1]), 0o600))
	return config
}

// PEM encodes certificates.
func PEM(certs ...*x509.Certificate) (text []byte) {
	for _, cert := range certs {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw})...)
	}
	return text
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic("signingtest: " + err.Error())
	}
}
