package chain

import (
	"cmp"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"slices"
	"strings"

	"vidimus/signing/internal/sigalg"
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
	if err != nil {
		return nil, cmp.Or(checkCurves(der), err)
	}
	for _, cert := range certs {
		// crypto/x509 leaves out an RSA key that is restricted to PSS (RFC 4055, 1.2).
		if info := sigalg.KeyOf(cert); sigalg.IsPSS(info.Algorithm.Algorithm) {
			if key, err := x509.ParsePKCS1PublicKey(info.Bits.RightAlign()); err == nil {
				cert.PublicKey, cert.PublicKeyAlgorithm = key, x509.RSA
			}
		}
		if key, ok := cert.PublicKey.(*rsa.PublicKey); ok && key.N.BitLen() > MaxRSABits {
			return nil, sigalg.Unsupportedf("the certificate %q has an RSA key of more than %d bits", Name(cert), MaxRSABits)
		}
	}
	return certs, nil
}

// checkCurves names the first certificate whose key is on a curve that crypto/x509 lacks.
func checkCurves(der []byte) error {
	const ecPublicKey, brainpool = "1.2.840.10045.2.1", "1.3.36.3.3.2.8.1.1."
	nist := []string{"1.3.132.0.33", "1.2.840.10045.3.1.7", "1.3.132.0.34", "1.3.132.0.35"}
	for {
		var cert struct {
			Content struct {
				Version                             int `asn1:"optional,explicit,tag:0"`
				Serial, Algorithm, Issuer, Validity asn1.RawValue
				Subject                             pkix.RDNSequence
				Key                                 sigalg.Key
			}
		}
		rest, err := asn1.Unmarshal(der, &cert)
		if err != nil {
			return nil //nolint:nilerr // the caller has the error
		}
		key := cert.Content.Key.Algorithm
		var curve asn1.ObjectIdentifier
		_, err = asn1.Unmarshal(key.Parameters.FullBytes, &curve)
		switch subject := cert.Content.Subject; {
		case key.Algorithm.String() != ecPublicKey || slices.Contains(nist, curve.String()):
			der = rest
		case err != nil:
			return sigalg.Unsupportedf("the certificate %q has a key on a curve without a name", subject)
		case strings.HasPrefix(curve.String(), brainpool):
			return sigalg.Unsupportedf("the certificate %q has a key on a brainpool curve", subject)
		default:
			return sigalg.Unsupportedf("the certificate %q has a key on the curve %s", subject, curve)
		}
	}
}
