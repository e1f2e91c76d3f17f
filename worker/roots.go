package worker

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"slices"
)

// Roots are the certificates, in DER, under which an installation's seals may be made, or no longer may.
type Roots struct{ Accepted, Retired [][]byte }

// Empty reports that the installation has never had a root.
func (r Roots) Empty() bool { return len(r.Accepted)+len(r.Retired) == 0 }

// Check says why a seal whose chain ends in top is refused, if it is. A chain may stop one short of an accepted root,
// as it does when the root was not given to the worker or could not be downloaded.
func (r Roots) Check(top []byte) error {
	isTop := func(root []byte) bool { return bytes.Equal(root, top) }
	if slices.ContainsFunc(r.Accepted, isTop) {
		return nil
	}
	cert, err := x509.ParseCertificate(top)
	if err != nil {
		return fmt.Errorf("the root is no certificate: %w", err)
	}
	issuedTop := func(root []byte) bool {
		issuer, err := x509.ParseCertificate(root)
		return err == nil && bytes.Equal(cert.RawIssuer, issuer.RawSubject) && cert.CheckSignatureFrom(issuer) == nil
	}
	reason := "is not one of this installation's"
	if slices.ContainsFunc(r.Retired, isTop) {
		reason = "is retired"
	} else if slices.ContainsFunc(r.Accepted, issuedTop) {
		return nil
	}
	return fmt.Errorf("the root %q (SHA-256 %x) %s; 'vidimus root add FILE' accepts it", cert.Subject.CommonName, sha256.Sum256(top), reason)
}

// CheckFleet is Check for each of its seals.
func (r Roots) CheckFleet(fleet Fleet) error {
	for _, seal := range fleet.Seals {
		if err := r.Check(seal.Root); err != nil {
			return err
		}
	}
	return nil
}
