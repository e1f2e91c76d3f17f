// Package sigalg checks signatures by their algorithm identifiers, and tells one that is wrong from one that it cannot check.
package sigalg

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

// ErrMismatch says that a signature was checked, and is wrong.
var ErrMismatch = errors.New("the signature does not match")

type unsupportedError string

func (e unsupportedError) Error() string      { return string(e) }
func (unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

// Unsupportedf returns an errors.ErrUnsupported, for what may well be genuine. The text ends with the thing at fault.
func Unsupportedf(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...) + ", which is unsupported")
}

// Hash returns the hash that an identifier names, or 0.
func Hash(oid asn1.ObjectIdentifier) crypto.Hash { return hashes[oid.String()] }

// IsPSS reports whether an identifier is id-RSASSA-PSS, as a signature's or as a key's.
func IsPSS(oid asn1.ObjectIdentifier) bool { return oid.String() == oidRSAPSS }

// Signed is an OCSP response, a CRL or a certificate, which all begin with these three fields.
type Signed struct {
	Content   asn1.RawValue
	Algorithm pkix.AlgorithmIdentifier
	Signature asn1.BitString
}

// VerifySigned checks a Signed in DER. crypto/x509 takes RSA-PSS only with a salt as long as the hash, which is not
// what OpenSSL makes by default.
func VerifySigned(der []byte, signer *x509.Certificate) error {
	var signed Signed
	if _, err := asn1.Unmarshal(der, &signed); err != nil {
		return err
	}
	id := signed.Algorithm
	hash := Hash(id.Algorithm)
	if IsPSS(id.Algorithm) {
		hash = pssHash(id.Parameters.FullBytes)
	}
	if hash == 0 && id.Algorithm.String() != oidEd25519 {
		return Unsupportedf("it is signed with the algorithm %s, or a variant of it", id.Algorithm)
	}
	return Verify(signer, id, hash, signed.Content.FullBytes, signed.Signature.RightAlign())
}

// Verify checks a signature of content, made with that hash.
func Verify(signer *x509.Certificate, id pkix.AlgorithmIdentifier, hash crypto.Hash, content, signature []byte) error {
	var digest []byte
	if hash != 0 {
		h := hash.New()
		h.Write(content)
		digest = h.Sum(nil)
	}
	var valid bool
	switch key := signer.PublicKey.(type) {
	case ed25519.PublicKey:
		valid = ed25519.Verify(key, content, signature)
	case *ecdsa.PublicKey:
		valid = hash != 0 && ecdsa.VerifyASN1(key, digest, signature)
	case *rsa.PublicKey:
		switch {
		case hash == 0:
		case IsPSS(id.Algorithm):
			if valid = rsa.VerifyPSS(key, hash, digest, signature, nil) == nil; !valid && pssHash(id.Parameters.FullBytes) != hash {
				return Unsupportedf("it is signed with RSA-PSS over two different hashes")
			}
		case IsPSS(KeyOf(signer).Algorithm.Algorithm): // RFC 4055, 1.2
			return Unsupportedf("it is signed with PKCS #1 v1.5, under a certificate for RSA-PSS alone")
		default:
			valid = rsa.VerifyPKCS1v15(key, hash, digest, signature) == nil
		}
	default:
		return Unsupportedf("it is signed by a key of type %s", KeyOf(signer).Algorithm.Algorithm)
	}
	if !valid {
		return ErrMismatch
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

// Key is a SubjectPublicKeyInfo.
type Key struct {
	Algorithm pkix.AlgorithmIdentifier
	Bits      asn1.BitString
}

// KeyOf returns a certificate's key as it is written there.
func KeyOf(cert *x509.Certificate) (key Key) {
	_, _ = asn1.Unmarshal(cert.RawSubjectPublicKeyInfo, &key) // crypto/x509 has read it before
	return key
}
