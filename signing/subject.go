package signing

import (
	"crypto/x509"
	"strings"

	"vidimus/signing/internal/chain"
)

// subjectOf names a certificate's holder. A seal's common name is often only a product's, so the organisation follows it.
func subjectOf(cert *x509.Certificate) string {
	subject := chain.Name(cert)
	for _, organisation := range cert.Subject.Organization {
		if !strings.Contains(subject, organisation) {
			subject += ", " + organisation
		}
	}
	return subject
}
