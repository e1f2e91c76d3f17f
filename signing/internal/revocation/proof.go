// Package revocation gets and reads what authorities say of their certificates, by OCSP (RFC 6960) and CRL (RFC 5280).
package revocation

import (
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"vidimus/signing/internal/chain"
)

// ErrUnrelated says that a sound response or list is about other certificates.
var ErrUnrelated = errors.New("it is about other certificates")

// Proof is an authority's signed statement about one certificate.
type Proof struct {
	Raw        []byte
	IsOCSP     bool
	Responder  *x509.Certificate // if the issuer let another key answer
	ThisUpdate time.Time
	NextUpdate time.Time // zero if none is promised
	Revoked    bool
	RevokedAt  time.Time
}

// CurrentUntil returns when the proof should give way to a newer one.
func (p *Proof) CurrentUntil() time.Time {
	if p.NextUpdate.IsZero() {
		return p.ThisUpdate.Add(defaultProofTTL)
	}
	return p.NextUpdate
}

// RevokedError says that a certificate is revoked.
type RevokedError struct {
	Cert       *x509.Certificate
	At         time.Time
	AsOf       time.Time // the date of the answer that says so
	Unverified error     // why that answer could not be checked, if it could not
}

func (e *RevokedError) Error() string {
	text := fmt.Sprintf("the certificate %q was revoked at %s", chain.Name(e.Cert), e.At.UTC().Format(time.RFC3339))
	if e.Unverified != nil {
		text += fmt.Sprintf(", by an answer that could not be verified (%v)", e.Unverified)
	}
	return text
}

// Supersedes reports whether a proof that cert is good is too old to undo the revocation, as a CRL often is.
func (e *RevokedError) Supersedes(cert *x509.Certificate, good *Proof) bool {
	return e != nil && e.Cert.Equal(cert) && !good.ThisUpdate.After(e.AsOf)
}

// unverified returns the error for a proof whose signature did not pass. A revocation that may be genuine is no outage.
func (p *Proof) unverified(cert *x509.Certificate, err error) error {
	if p.Revoked && errors.Is(err, errUnverifiable) {
		return &RevokedError{Cert: cert, At: p.RevokedAt, AsOf: time.Now(), Unverified: err}
	}
	return err
}

// HasSource reports whether a certificate says where its revocation is published.
func HasSource(cert *x509.Certificate) bool {
	return len(cert.OCSPServer)+len(cert.CRLDistributionPoints) > 0
}
