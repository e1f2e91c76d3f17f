package cms

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"

	"vidimus/signing/internal/sigalg"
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
	if hash := sigalg.Hash(oid); hash != 0 {
		return 0, sigalg.Unsupportedf("its digest algorithm is %s", hash)
	}
	return 0, sigalg.Unsupportedf("its digest algorithm is %s", oid)
}

// Check reports whether Signer's key really signed Digest. Whether Digest is that of the content is for the caller to see.
// Here as in Parse and ParseToken, a signature that can be neither confirmed nor refuted is an errors.ErrUnsupported.
func (c *Container) Check() error {
	err := c.checkSignature()
	if errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return cmp.Or(c.checkForm(), err, c.checkContentType(), c.checkCertificate())
}

// checkContentType follows RFC 5652, 11.1.
func (c *Container) checkContentType() error {
	var signed asn1.ObjectIdentifier
	if _, err := asn1.Unmarshal(find(c.attributes, oidContentType), &signed); err != nil || !signed.Equal(c.data.Encapsulated.Type) {
		return errors.New("its content type is not the one that was signed")
	}
	return nil
}

// checkCertificate follows RFC 5035, 5.4, and RFC 5816, 2.2.1: another certificate for the same key cannot stand in for the signer's.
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
		if hash = sigalg.Hash(named.Algorithm.OID); hash == 0 {
			return sigalg.Unsupportedf("it names its certificate by the digest algorithm %s", named.Algorithm.OID)
		}
	}
	if !bytes.Equal(named.Digest, Sum(hash, c.Signer.Raw)) {
		return errors.New("it was made for another certificate than the one that it holds")
	}
	return nil
}

// checkSignature follows RFC 5652, 5.6.
func (c *Container) checkSignature() error {
	id := pkix.AlgorithmIdentifier{Algorithm: c.info.Algorithm.OID, Parameters: c.info.Algorithm.Parameters}
	if _, known := signatureAlgorithms[id.Algorithm.String()]; !known {
		return sigalg.Unsupportedf("it is signed with the algorithm %s", id.Algorithm)
	}
	if key, ok := c.Signer.PublicKey.(*rsa.PublicKey); ok && key.Size() < 2048/8 {
		return sigalg.Unsupportedf("its RSA key has only %d bits", key.N.BitLen())
	}
	err := sigalg.Verify(c.Signer, id, c.Hash, c.signedAttributes(), c.Signature)
	if errors.Is(err, sigalg.ErrMismatch) {
		return errors.New("it was not made by the key of its certificate")
	}
	return err
}

// HasSigningCertificate reports whether the signer's certificate is among what was signed, as PAdES requires.
func (c *Container) HasSigningCertificate() bool {
	return find(c.attributes, oidSigningCertV2) != nil || find(c.attributes, oidSigningCert) != nil
}
