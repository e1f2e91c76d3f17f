package chain

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"fmt"
)

// MaxRSABits keeps out a key so long that checking one signature would take minutes.
const MaxRSABits = 8192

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
	certs, err := x509.ParseCertificates(der)
	for _, cert := range certs {
		if key, ok := cert.PublicKey.(*rsa.PublicKey); ok && key.N.BitLen() > MaxRSABits {
			return nil, fmt.Errorf("the certificate %q has an RSA key of more than %d bits", Name(cert), MaxRSABits)
		}
	}
	return certs, err
}
