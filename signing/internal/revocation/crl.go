package revocation

import (
	"bytes"
	"crypto/x509"
	"encoding/asn1"
	"fmt"
	"slices"

	"golang.org/x/crypto/cryptobyte"
	tag "golang.org/x/crypto/cryptobyte/asn1"

	"vidimus/signing/internal/chain"
)

var oidIssuingDistributionPoint = asn1.ObjectIdentifier{2, 5, 29, 28}

// ParseCRL also reads version 1, which crypto/x509 refuses. That is version 2 without the number and without
// extensions (RFC 5280, 5.1.2.1).
func ParseCRL(der []byte) (*x509.RevocationList, error) {
	var raw, signed, content cryptobyte.String
	input := cryptobyte.String(der)
	input.ReadASN1Element(&raw, tag.SEQUENCE)
	if whole := raw; !whole.ReadASN1(&signed, tag.SEQUENCE) || !signed.ReadASN1(&content, tag.SEQUENCE) || content.PeekASN1Tag(tag.INTEGER) {
		return x509.ParseRevocationList(der)
	}
	var numbered cryptobyte.Builder
	numbered.AddASN1(tag.SEQUENCE, func(b *cryptobyte.Builder) {
		b.AddASN1(tag.SEQUENCE, func(b *cryptobyte.Builder) {
			b.AddASN1Int64(1)
			b.AddBytes(content)
		})
		b.AddBytes(signed)
	})
	list, err := x509.ParseRevocationList(numbered.BytesOrPanic()) // only gigabytes could fail
	if err == nil {
		list.Raw = raw // which is what was signed
	}
	return list, err
}

// FromCRL looks for cert in a list.
func FromCRL(list *x509.RevocationList, cert, issuer *x509.Certificate) (*Proof, error) {
	if !bytes.Equal(list.RawIssuer, cert.RawIssuer) ||
		list.AuthorityKeyId != nil && issuer.SubjectKeyId != nil && !bytes.Equal(list.AuthorityKeyId, issuer.SubjectKeyId) {
		return nil, ErrUnrelated
	}
	proof := &Proof{Raw: list.Raw, ThisUpdate: list.ThisUpdate, NextUpdate: list.NextUpdate}
	for i := range list.RevokedCertificateEntries {
		if entry := &list.RevokedCertificateEntries[i]; entry.SerialNumber.Cmp(cert.SerialNumber) == 0 {
			proof.Revoked, proof.RevokedAt = true, entry.RevocationTime
			break
		}
	}
	if issuer.KeyUsage != 0 && issuer.KeyUsage&x509.KeyUsageCRLSign == 0 {
		return nil, fmt.Errorf("the key usage of %q does not allow CRLs", chain.Name(issuer))
	}
	if err := checkSignature(list.Raw, issuer); err != nil {
		return nil, proof.unverified(cert, fmt.Errorf("the CRL is not signed by %q: %w", chain.Name(issuer), err))
	}
	if !proof.Revoked && !covers(list, cert) {
		return nil, ErrUnrelated
	}
	return proof, nil
}

// covers reports whether a list's silence about a certificate means anything: a delta, or one part of a divided list,
// leaves revoked certificates out (RFC 5280, 5.2.4 and 5.2.5).
func covers(list *x509.RevocationList, cert *x509.Certificate) bool {
	for _, extension := range list.Extensions {
		if !extension.Id.Equal(oidIssuingDistributionPoint) {
			if extension.Critical {
				return false
			}
			continue
		}
		var scope struct {
			Point       asn1.RawValue  `asn1:"optional,tag:0"`
			OnlyUsers   bool           `asn1:"optional,tag:1"`
			OnlyCAs     bool           `asn1:"optional,tag:2"`
			OnlyReasons asn1.BitString `asn1:"optional,tag:3"`
		}
		_, err := asn1.Unmarshal(extension.Value, &scope)
		named := func(address string) bool { return bytes.Contains(scope.Point.Bytes, []byte(address)) }
		if err != nil || scope.OnlyUsers && cert.IsCA || scope.OnlyCAs && !cert.IsCA || scope.OnlyReasons.BitLength > 0 ||
			scope.Point.Bytes != nil && !slices.ContainsFunc(cert.CRLDistributionPoints, named) {
			return false
		}
	}
	return true
}
