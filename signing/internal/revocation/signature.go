package revocation

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	_ "crypto/sha3" // registers its hashes
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"

	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/cms"
)

const (
	oidSHA1    = "1.3.14.3.2.26"
	oidRSAPSS  = "1.2.840.113549.1.1.10"
	oidEd25519 = "1.3.101.112"
)

// hashes maps the identifier of a hash, and those of RSA PKCS #1 v1.5 and ECDSA with it, to the hash.
var hashes = map[string]crypto.Hash{
	oidSHA1: crypto.SHA1, "1.2.840.113549.1.1.5": crypto.SHA1, "1.2.840.10045.4.1": crypto.SHA1,
	"2.16.840.1.101.3.4.2.4": crypto.SHA224, "1.2.840.113549.1.1.14": crypto.SHA224, "1.2.840.10045.4.3.1": crypto.SHA224,
	"2.16.840.1.101.3.4.2.1": crypto.SHA256, "1.2.840.113549.1.1.11": crypto.SHA256, "1.2.840.10045.4.3.2": crypto.SHA256,
	"2.16.840.1.101.3.4.2.2": crypto.SHA384, "1.2.840.113549.1.1.12": crypto.SHA384, "1.2.840.10045.4.3.3": crypto.SHA384,
	"2.16.840.1.101.3.4.2.3": crypto.SHA512, "1.2.840.113549.1.1.13": crypto.SHA512, "1.2.840.10045.4.3.4": crypto.SHA512,
	"2.16.840.1.101.3.4.2.8": crypto.SHA3_256, "2.16.840.1.101.3.4.3.14": crypto.SHA3_256, "2.16.840.1.101.3.4.3.10": crypto.SHA3_256,
	"2.16.840.1.101.3.4.2.9": crypto.SHA3_384, "2.16.840.1.101.3.4.3.15": crypto.SHA3_384, "2.16.840.1.101.3.4.3.11": crypto.SHA3_384,
	"2.16.840.1.101.3.4.2.10": crypto.SHA3_512, "2.16.840.1.101.3.4.3.16": crypto.SHA3_512, "2.16.840.1.101.3.4.3.12": crypto.SHA3_512,
}

var (
	errBadSignature = errors.New("the signature does not match")
	// errUnverifiable marks a signature that may well be genuine.
	errUnverifiable = errors.New("the signature cannot be checked")
)

// checkSignature checks an OCSP response, a CRL or a certificate, which all begin with the same three fields.
// crypto/x509 takes RSA-PSS only with a salt as long as the hash, which is not what OpenSSL makes by default.
func checkSignature(der []byte, signer *x509.Certificate) error {
	var signed struct {
		Content   asn1.RawValue
		Algorithm pkix.AlgorithmIdentifier
		Signature asn1.BitString
	}
	if _, err := asn1.Unmarshal(der, &signed); err != nil {
		return err
	}
	content, signature, oid := signed.Content.FullBytes, signed.Signature.RightAlign(), signed.Algorithm.Algorithm.String()
	hash := hashes[oid]
	if oid == oidRSAPSS {
		hash = pssHash(signed.Algorithm.Parameters.FullBytes)
	}
	if hash == 0 && oid != oidEd25519 {
		return fmt.Errorf("%w: its algorithm (%s) or the parameters of that are not supported", errUnverifiable, oid)
	}
	var valid bool
	switch key := publicKeyOf(signer).(type) {
	case ed25519.PublicKey:
		valid = ed25519.Verify(key, content, signature)
	case *ecdsa.PublicKey:
		valid = hash != 0 && ecdsa.VerifyASN1(key, cms.Sum(hash, content), signature)
	case *rsa.PublicKey:
		if oid == oidRSAPSS {
			valid = rsa.VerifyPSS(key, hash, cms.Sum(hash, content), signature, nil) == nil
		} else {
			valid = hash != 0 && rsa.VerifyPKCS1v15(key, hash, cms.Sum(hash, content), signature) == nil
		}
	default:
		return fmt.Errorf("%w: the kind of its key is not supported", errUnverifiable)
	}
	if !valid {
		return errBadSignature
	}
	return nil
}

// pssHash reads RSASSA-PSS-params (RFC 4055, 3.1). It returns 0 if the mask uses another hash, which crypto/rsa cannot do.
func pssHash(der []byte) crypto.Hash {
	var parameters struct {
		Hash pkix.AlgorithmIdentifier `asn1:"optional,explicit,tag:0"`
		Mask struct {
			Function asn1.ObjectIdentifier
			Hash     pkix.AlgorithmIdentifier
		} `asn1:"optional,explicit,tag:1"`
	}
	if _, err := asn1.Unmarshal(der, &parameters); err != nil {
		return 0
	}
	orDefault := func(id pkix.AlgorithmIdentifier) crypto.Hash {
		if id.Algorithm == nil {
			return crypto.SHA1
		}
		return hashes[id.Algorithm.String()]
	}
	if hash := orDefault(parameters.Hash); hash == orDefault(parameters.Mask.Hash) {
		return hash
	}
	return 0
}

// publicKeyOf also reads an RSA key that is restricted to PSS (RFC 4055, 1.2), which crypto/x509 leaves out.
func publicKeyOf(cert *x509.Certificate) crypto.PublicKey {
	if key, err := x509.ParsePKCS1PublicKey(keyBits(cert)); err == nil && key.N.BitLen() <= chain.MaxRSABits {
		return key
	}
	return cert.PublicKey
}

func keyBits(cert *x509.Certificate) []byte {
	var info struct {
		Algorithm asn1.RawValue
		Key       asn1.BitString
	}
	_, _ = asn1.Unmarshal(cert.RawSubjectPublicKeyInfo, &info) // crypto/x509 has read it before
	return info.Key.RightAlign()
}
