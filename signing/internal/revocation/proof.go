// Package revocation gets and reads what authorities say of their certificates, by OCSP (RFC 6960) and CRL (RFC 5280).
package revocation

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/sigalg"
)

// ErrUnrelated says that a sound response or list is about other certificates.
var ErrUnrelated = errors.New("it is about other certificates")

// errUnverifiable marks a signature that may well be genuine.
var errUnverifiable = errors.New("the signature cannot be checked")

// MaxAge is how much older than a seal its certificate's proof may be under the EU's rules for validation
// (ETSI TS 119 172-4, REQ-4.2-03 c, as adapted by Regulation 2025/1945).
const MaxAge = 24 * time.Hour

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

// CurrentUntil returns when the proof no longer says enough. Where it names no next update, ETSI EN 319 102-1, 5.2.5.4,
// leaves that to policy.
func (p *Proof) CurrentUntil() time.Time {
	if p.NextUpdate.IsZero() {
		return p.ThisUpdate.Add(MaxAge)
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

func checkSignature(der []byte, signer *x509.Certificate) error {
	err := sigalg.VerifySigned(der, signer)
	if errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("%w: %w", errUnverifiable, err)
	}
	return err
}

// CheckSources returns an error if a certificate's revocation is published, but nowhere that Authorities can ask.
func CheckSources(cert *x509.Certificate) error {
	all := slices.Concat(cert.OCSPServer, cert.CRLDistributionPoints)
	if len(all) == 0 || slices.ContainsFunc(all, isHTTP) {
		return nil
	}
	scheme, _, _ := strings.Cut(all[0], ":")
	return sigalg.Unsupportedf("the revocation of %q is not published over HTTP, only over %.10s", chain.Name(cert), strings.ToUpper(scheme))
}

func isHTTP(address string) bool { return strings.HasPrefix(strings.ToLower(address), "http") }

// HasSource reports whether a certificate says where its revocation is published.
func HasSource(cert *x509.Certificate) bool {
	return len(cert.OCSPServer)+len(cert.CRLDistributionPoints) > 0
}
