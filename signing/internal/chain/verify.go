package chain

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"time"

	"vidimus/signing/internal/sigalg"
)

// handledExtensions may be critical, although crypto/x509 does not process them, or not all their forms.
var handledExtensions = []string{
	oidNameConstraints, oidSubjectAltName, // checkNames has the rest
	"1.3.6.1.5.5.7.1.3", // qcStatements (RFC 3739, 3.2.6) tell a certificate's legal standing, of which we claim nothing
}

// handled returns a copy of cert in which crypto/x509 does not stop at those.
func handled(cert *x509.Certificate) *x509.Certificate {
	clone := *cert
	clone.UnhandledCriticalExtensions = slices.DeleteFunc(slices.Clone(cert.UnhandledCriticalExtensions),
		func(oid asn1.ObjectIdentifier) bool { return slices.Contains(handledExtensions, oid.String()) })
	return &clone
}

// NewPool returns roots for Issuers.Verify, and for nothing else: crypto/x509 alone would pass over some of their constraints.
func NewPool(certs []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, cert := range certs {
		pool.AddCert(handled(cert))
	}
	return pool
}

// Issuers are certificates that a chain may pass through. They are not trusted.
type Issuers struct {
	certs []*x509.Certificate
	pool  *x509.CertPool
}

// NewIssuers takes them in any order.
func NewIssuers(certs []*x509.Certificate) Issuers { return Issuers{certs, NewPool(certs)} }

// Verify returns a chain from cert to one of roots that was valid at a time (RFC 5280, 6.1), revocation aside.
// Sealing and verifying both rest on it.
func (s Issuers) Verify(cert *x509.Certificate, roots *x509.CertPool, at time.Time) ([]*x509.Certificate, error) {
	chains, err := handled(cert).Verify(x509.VerifyOptions{
		Roots: roots, Intermediates: s.pool, CurrentTime: at, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	})
	if errors.As(err, &x509.UnknownAuthorityError{}) || errors.As(err, &x509.UnhandledCriticalExtension{}) {
		return nil, cmp.Or(s.findUnsupported(cert), err)
	}
	for _, certs := range chains {
		if err = checkNames(certs); err == nil {
			return certs, nil
		}
	}
	return nil, err
}

// findUnsupported looks for a cause that crypto/x509 does not name. It follows names alone, which costs next to nothing.
func (s Issuers) findUnsupported(cert *x509.Certificate) error {
	for range MaxLength {
		if left := handled(cert).UnhandledCriticalExtensions; len(left) > 0 {
			return sigalg.Unsupportedf("the certificate %q has the critical extension %s", Name(cert), left[0])
		}
		if IsRoot(cert) {
			break
		}
		i := slices.IndexFunc(s.certs, func(issuer *x509.Certificate) bool { return namesIssuer(cert, issuer) })
		if err := checkAlgorithm(cert); err != nil || i < 0 {
			return err
		}
		cert = s.certs[i]
	}
	return nil
}

func namesIssuer(cert, issuer *x509.Certificate) bool {
	return bytes.Equal(cert.RawIssuer, issuer.RawSubject) &&
		(cert.AuthorityKeyId == nil || issuer.SubjectKeyId == nil || bytes.Equal(cert.AuthorityKeyId, issuer.SubjectKeyId))
}

// CheckEnd returns why a chain from Build ends in top, unless top is a root or its issuer is merely not among candidates.
func CheckEnd(top *x509.Certificate, candidates []*x509.Certificate) error {
	if IsRoot(top) {
		return nil
	}
	if err := checkAlgorithm(top); err != nil {
		return err
	}
	for _, issuer := range candidates {
		if !namesIssuer(top, issuer) {
			continue
		}
		switch err := top.CheckSignatureFrom(issuer); {
		case errors.As(err, &x509.ConstraintViolationError{}):
			return fmt.Errorf("%q issued %q, but its own certificate does not make it a CA that signs certificates", Name(issuer), Name(top))
		case errors.Is(err, x509.ErrUnsupportedAlgorithm):
			return sigalg.Unsupportedf("the certificate %q has a key of type %s", Name(issuer), sigalg.KeyOf(issuer).Algorithm.Algorithm)
		}
	}
	return nil
}

// checkAlgorithm returns an error if crypto/x509 would take the certificate's signature from no issuer.
func checkAlgorithm(cert *x509.Certificate) error {
	switch cert.SignatureAlgorithm {
	case x509.SHA1WithRSA, x509.ECDSAWithSHA1, x509.DSAWithSHA1:
		return sigalg.Unsupportedf("the certificate %q is signed with SHA-1, a broken hash", Name(cert))
	case x509.MD5WithRSA, x509.DSAWithSHA256:
		return sigalg.Unsupportedf("the certificate %q is signed with %s", Name(cert), cert.SignatureAlgorithm)
	case x509.UnknownSignatureAlgorithm:
		var signed sigalg.Signed
		_, _ = asn1.Unmarshal(cert.Raw, &signed) // crypto/x509 has read it before
		if sigalg.IsPSS(signed.Algorithm.Algorithm) {
			return sigalg.Unsupportedf("the certificate %q is signed with RSA-PSS with a salt of another length than its hash, or with another hash than SHA-2", Name(cert))
		}
		return sigalg.Unsupportedf("the certificate %q is signed with the algorithm %s", Name(cert), signed.Algorithm.Algorithm)
	}
	return nil
}
