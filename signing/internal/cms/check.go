package cms

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"encoding/asn1"
	"errors"
	"fmt"
)

var oidRSAPSS = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 10}

// hashOf knows the digests that are fit for signatures; SHA-1 is not among them.
func hashOf(oid asn1.ObjectIdentifier) (crypto.Hash, error) {
	switch oid.String() {
	case "2.16.840.1.101.3.4.2.1":
		return crypto.SHA256, nil
	case "2.16.840.1.101.3.4.2.2":
		return crypto.SHA384, nil
	case "2.16.840.1.101.3.4.2.3":
		return crypto.SHA512, nil
	}
	return 0, fmt.Errorf("its digest algorithm (%s) is not SHA-256, SHA-384 or SHA-512", oid)
}

// Check reports whether Signer's key really signed Digest. Whether Digest is that of the content is for the caller to see.
func (c *Container) Check() error {
	return errors.Join(c.checkForm(), c.checkContentType(), c.checkCertificate(), c.checkSignature())
}

// checkContentType follows RFC 5652, 11.1.
func (c *Container) checkContentType() error {
	var signed asn1.ObjectIdentifier
	if _, err := asn1.Unmarshal(find(c.attributes, oidContentType), &signed); err != nil || !signed.Equal(c.data.Encapsulated.Type) {
		return errors.New("its content type is not the one that was signed")
	}
	return nil
}

// checkCertificate follows RFC 5035, 5.4: another certificate for the same key cannot stand in for the signer's.
func (c *Container) checkCertificate() error {
	var signed struct {
		Certificates []struct {
			Algorithm algorithm `asn1:"optional"`
			Digest    []byte
		}
	}
	hash, raw := crypto.SHA256, find(c.attributes, oidSigningCertV2)
	if raw == nil {
		hash, raw = crypto.SHA1, find(c.attributes, oidSigningCert)
	}
	if raw == nil {
		return nil
	}
	_, err := asn1.Unmarshal(raw, &signed)
	if err != nil || len(signed.Certificates) == 0 {
		return errors.New("it names its certificate in a malformed way")
	}
	named := signed.Certificates[0]
	if named.Algorithm.OID != nil {
		if hash, err = hashOf(named.Algorithm.OID); err != nil {
			return err
		}
	}
	if !bytes.Equal(named.Digest, Sum(hash, c.Signer.Raw)) {
		return errors.New("it was made for another certificate than the one that it holds")
	}
	return nil
}

// checkSignature follows RFC 5652, 5.6.
func (c *Container) checkSignature() error {
	digest := Sum(c.Hash, c.signedAttributes())
	var valid bool
	switch key := c.Signer.PublicKey.(type) {
	case *ecdsa.PublicKey:
		valid = ecdsa.VerifyASN1(key, digest, c.Signature)
	case *rsa.PublicKey:
		if key.Size() < 2048/8 {
			return fmt.Errorf("its RSA key has only %d bits", key.N.BitLen())
		}
		if c.info.Algorithm.OID.Equal(oidRSAPSS) {
			valid = rsa.VerifyPSS(key, c.Hash, digest, c.Signature, nil) == nil
		} else {
			valid = rsa.VerifyPKCS1v15(key, c.Hash, digest, c.Signature) == nil
		}
	default:
		return fmt.Errorf("its key is %s, not ECDSA or RSA", c.Signer.PublicKeyAlgorithm)
	}
	if !valid {
		return errors.New("it was not made by the key of its certificate")
	}
	return nil
}

// HasSigningCertificate reports whether the signer's certificate is among what was signed, as PAdES requires.
func (c *Container) HasSigningCertificate() bool {
	return find(c.attributes, oidSigningCertV2) != nil || find(c.attributes, oidSigningCert) != nil
}
