package sealed

import (
	"bytes"
	"crypto/x509"
	"slices"

	"vidimus/signing/internal/chain"
)

// CheckCopies looks for a changed copy of a certificate. No signature covers the copies that a file carries, and a chain
// can do without one whose original is at hand, as a trusted root is.
func (d *Document) CheckCopies(originals []*x509.Certificate) *Problem {
	check := func(code Code, holder string, copies []*x509.Certificate) *Problem {
		for _, original := range originals {
			if slices.ContainsFunc(copies, func(cert *x509.Certificate) bool { return isChangedCopy(cert, original) }) {
				return Problemf(code, "%s holds a changed copy of the certificate %q", holder, chain.Name(original))
			}
		}
		return nil
	}
	if problem := check(BadSignature, "the signature", d.Seal.Certificates); problem != nil {
		return problem
	}
	originals = slices.Concat(originals, d.Seal.Certificates)
	for _, stamp := range d.Timestamps {
		if problem := check(BadTimestamp, "a timestamp", stamp.Certificates); problem != nil {
			return problem
		}
		originals = append(originals, stamp.Signer)
	}
	return check(BadValidationData, "the validation data", d.Store.Certificates)
}

func isChangedCopy(cert, original *x509.Certificate) bool {
	return !cert.Equal(original) && (bytes.Equal(cert.Signature, original.Signature) || bytes.Equal(cert.RawTBSCertificate, original.RawTBSCertificate))
}
