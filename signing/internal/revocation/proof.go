// Package revocation gets and reads what authorities say of their certificates, by OCSP (RFC 6960) and CRL (RFC 5280).
package revocation

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/crypto/ocsp"

	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/cms"
)

// maxOCSP is ample for a response, and keeps out a responder's key so long that checking it would take minutes.
const maxOCSP = 16 << 10

// ErrUnrelated says that a sound response or list is about other certificates.
var ErrUnrelated = errors.New("it is about other certificates")

// Proof is an authority's signed word on one certificate.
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
		return p.ThisUpdate.Add(unpromisedLife)
	}
	return p.NextUpdate
}

// RevokedError says that a certificate is revoked.
type RevokedError struct {
	Cert *x509.Certificate
	At   time.Time
}

func (e *RevokedError) Error() string {
	return fmt.Sprintf("the certificate %q was revoked at %s", chain.Name(e.Cert), e.At.UTC().Format(time.RFC3339))
}

// HasSource reports whether a certificate says where its revocation is published.
func HasSource(cert *x509.Certificate) bool {
	return len(cert.OCSPServer)+len(cert.CRLDistributionPoints) > 0
}

// CheckOCSPForm returns an error unless raw is built as a successful response is (4.2.1), whatever it is about.
func CheckOCSPForm(raw []byte) error {
	var response struct {
		Status asn1.Enumerated
		Body   struct {
			Type    asn1.ObjectIdentifier
			Content []byte
		} `asn1:"explicit,tag:0"`
	}
	if rest, err := asn1.Unmarshal(raw, &response); err != nil || len(rest) > 0 || response.Status != 0 || len(raw) > maxOCSP {
		return errors.New("an OCSP response is malformed or too long")
	}
	return nil
}

// FromOCSP checks a response for cert.
func FromOCSP(raw []byte, cert, issuer *x509.Certificate) (*Proof, error) {
	if err := CheckOCSPForm(raw); err != nil {
		return nil, err
	}
	if !namesIssuer(raw, cert) {
		return nil, ErrUnrelated
	}
	// Given the issuer, the library would accept any certificate of it as the responder, and refuse the issuer's own.
	response, err := ocsp.ParseResponseForCert(raw, cert, nil)
	if errors.Is(err, ocsp.ParseError("no response matching the supplied certificate")) {
		return nil, ErrUnrelated
	}
	if err != nil {
		return nil, err
	}
	proof := &Proof{
		Raw: raw, IsOCSP: true, ThisUpdate: response.ThisUpdate, NextUpdate: response.NextUpdate,
		Revoked: response.Status == ocsp.Revoked, RevokedAt: response.RevokedAt,
	}
	if response.CheckSignatureFrom(issuer) != nil {
		if proof.Responder = response.Certificate; !mayAnswer(proof.Responder, issuer, response.ProducedAt) {
			return nil, fmt.Errorf("the OCSP response is not signed for %q", chain.Name(issuer))
		}
	}
	if response.Status == ocsp.Unknown {
		return nil, fmt.Errorf("the OCSP responder does not know the certificate: %w", ErrUnrelated)
	}
	return proof, nil
}

// namesIssuer looks for the digest of the issuer's name (4.1.1), since the library matches serial numbers alone.
func namesIssuer(response []byte, cert *x509.Certificate) bool {
	return slices.ContainsFunc([]crypto.Hash{crypto.SHA1, crypto.SHA256, crypto.SHA384, crypto.SHA512}, func(hash crypto.Hash) bool {
		return bytes.Contains(response, cms.Sum(hash, cert.RawIssuer))
	})
}

// mayAnswer follows RFC 6960, 4.2.2.2.
func mayAnswer(responder, issuer *x509.Certificate, at time.Time) bool {
	return responder != nil && chain.IssuedBy(responder, issuer) && slices.Contains(responder.ExtKeyUsage, x509.ExtKeyUsageOCSPSigning) &&
		!at.Before(responder.NotBefore) && !at.After(responder.NotAfter)
}

// FromCRL looks for cert in a list.
func FromCRL(list *x509.RevocationList, cert, issuer *x509.Certificate) (*Proof, error) {
	if !bytes.Equal(list.RawIssuer, cert.RawIssuer) ||
		list.AuthorityKeyId != nil && issuer.SubjectKeyId != nil && !bytes.Equal(list.AuthorityKeyId, issuer.SubjectKeyId) {
		return nil, ErrUnrelated
	}
	if err := list.CheckSignatureFrom(issuer); err != nil {
		return nil, fmt.Errorf("the CRL is not signed by %q: %w", chain.Name(issuer), err)
	}
	proof := &Proof{Raw: list.Raw, ThisUpdate: list.ThisUpdate, NextUpdate: list.NextUpdate}
	for i := range list.RevokedCertificateEntries {
		if entry := &list.RevokedCertificateEntries[i]; entry.SerialNumber.Cmp(cert.SerialNumber) == 0 {
			proof.Revoked, proof.RevokedAt = true, entry.RevocationTime
			return proof, nil
		}
	}
	if !covers(list, cert) {
		return nil, ErrUnrelated
	}
	return proof, nil
}

// IsExempt reports whether an OCSP responder's certificate needs no proof of its own (RFC 6960, 4.2.2.2.1).
func IsExempt(responder *x509.Certificate) bool {
	return slices.ContainsFunc(responder.Extensions, func(e pkix.Extension) bool { return e.Id.String() == "1.3.6.1.5.5.7.48.1.5" })
}
