package chain

import (
	"crypto/x509"
	"encoding/asn1"
)

// Parse reads certificates in the two binary forms that authorities publish: plain DER, or a PKCS#7 bundle.
func Parse(der []byte) ([]*x509.Certificate, error) {
	var bundle struct {
		Type asn1.ObjectIdentifier
		Data struct {
			Version, Digests, Content asn1.RawValue
			Certificates              asn1.RawValue `asn1:"tag:0"`
		} `asn1:"explicit,tag:0"`
	}
	if _, err := asn1.Unmarshal(der, &bundle); err == nil {
		der = bundle.Data.Certificates.Bytes
	}
	return x509.ParseCertificates(der)
}
