// Package chain puts certificates in order and says what they may be used for.
package chain

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"slices"
)

// MaxLength bounds a chain, and so the work that a hostile set of certificates can cause.
const MaxLength = 16

// Build returns leaf and then its issuers among others, as far as they go. It checks neither trust nor time.
func Build(leaf *x509.Certificate, others []*x509.Certificate) []*x509.Certificate {
	chain := []*x509.Certificate{leaf}
	for top := leaf; !IsRoot(top) && len(chain) < MaxLength; chain = append(chain, top) {
		var best *x509.Certificate
		for _, candidate := range others {
			if !slices.ContainsFunc(chain, candidate.Equal) && (best == nil || better(candidate, best)) && IssuedBy(top, candidate) {
				best = candidate
			}
		}
		if top = best; top == nil {
			break
		}
	}
	return chain
}

// better chooses between two certificates of one authority: bundles often keep an expired or cross-signed copy.
func better(a, b *x509.Certificate) bool {
	if IsRoot(a) != IsRoot(b) {
		return IsRoot(a)
	}
	return a.NotAfter.After(b.NotAfter)
}

// IssuedBy reports whether issuer signed cert.
func IssuedBy(cert, issuer *x509.Certificate) bool {
	return bytes.Equal(cert.RawIssuer, issuer.RawSubject) && cert.CheckSignatureFrom(issuer) == nil
}

// IsRoot reports whether a certificate names itself as its issuer.
func IsRoot(cert *x509.Certificate) bool {
	return bytes.Equal(cert.RawIssuer, cert.RawSubject) &&
		(cert.AuthorityKeyId == nil || bytes.Equal(cert.AuthorityKeyId, cert.SubjectKeyId))
}

// Fingerprint returns a certificate's SHA-256 in hexadecimal.
func Fingerprint(cert *x509.Certificate) string {
	sum := sha256.Sum256(cert.Raw)
	return hex.EncodeToString(sum[:])
}

// Name returns what people call a certificate's subject.
func Name(cert *x509.Certificate) string {
	if cert.Subject.CommonName != "" {
		return cert.Subject.CommonName
	}
	return cert.Subject.String()
}

// documentPurposes are the extended key usages for documents that crypto/x509 has no name for.
var documentPurposes = []string{
	"1.3.6.1.5.5.7.3.36",      // documentSigning, RFC 9336
	"1.2.840.113583.1.1.5",    // Adobe's
	"1.3.6.1.4.1.311.10.3.12", // Microsoft's
}

// CheckSealing returns why a certificate may not seal documents, if it may not (RFC 5280, 4.2.1.3 and 4.2.1.12).
func CheckSealing(cert *x509.Certificate) error {
	if cert.KeyUsage != 0 && cert.KeyUsage&(x509.KeyUsageDigitalSignature|x509.KeyUsageContentCommitment) == 0 {
		return errors.New("its key usage allows neither digitalSignature nor nonRepudiation")
	}
	allowed := len(cert.ExtKeyUsage)+len(cert.UnknownExtKeyUsage) == 0
	for _, usage := range cert.ExtKeyUsage {
		allowed = allowed || usage == x509.ExtKeyUsageAny || usage == x509.ExtKeyUsageEmailProtection
	}
	for _, usage := range cert.UnknownExtKeyUsage {
		allowed = allowed || slices.Contains(documentPurposes, usage.String())
	}
	// Providers issue seals that also log in. There it is nonRepudiation that marks a seal (ETSI EN 319 412-2, 4.3.2).
	alsoLogsIn := cert.KeyUsage&x509.KeyUsageContentCommitment != 0 && slices.Equal(cert.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth})
	if !allowed && !alsoLogsIn {
		return errors.New("its extended key usage allows neither documentSigning nor emailProtection")
	}
	return nil
}
