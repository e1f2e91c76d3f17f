package cms

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"slices"

	"vidimus/signing/internal/sigalg"
)

// signatureAlgorithms name a kind of key, and perhaps a digest (RFC 5754, 3; RFC 4056, 2).
var signatureAlgorithms = map[string]struct {
	key  x509.PublicKeyAlgorithm
	hash crypto.Hash
}{
	"1.2.840.113549.1.1.1":  {key: x509.RSA},
	oidRSAPSS.String():      {key: x509.RSA},
	"1.2.840.113549.1.1.11": {x509.RSA, crypto.SHA256},
	"1.2.840.113549.1.1.12": {x509.RSA, crypto.SHA384},
	"1.2.840.113549.1.1.13": {x509.RSA, crypto.SHA512},
	"1.2.840.10045.2.1":     {key: x509.ECDSA},
	"1.2.840.10045.4.3.2":   {x509.ECDSA, crypto.SHA256},
	"1.2.840.10045.4.3.3":   {x509.ECDSA, crypto.SHA384},
	"1.2.840.10045.4.3.4":   {x509.ECDSA, crypto.SHA512},
}

// checkForm looks at what the signature does not cover (RFC 5652, 5.1 and 5.3). A change there forges nothing, but the
// file is no longer the one that was sealed, and other verifiers may refuse it. Some tools are that careless themselves.
func (c *Container) checkForm() error {
	if err := c.formFault(); err != nil {
		return sigalg.Unsupportedf("%v", err)
	}
	return nil
}

func (c *Container) formFault() error {
	var digests []algorithm
	_, err := asn1.UnmarshalWithParams(c.data.Digests.FullBytes, &digests, "set")
	version := 1
	if c.info.ID.Class == asn1.ClassContextSpecific {
		version = 3
	}
	named := signatureAlgorithms[c.info.Algorithm.OID.String()]
	switch {
	case !slices.Contains([]int{1, 3, 4, 5}, c.data.Version) || c.info.Version != version:
		return errors.New("its version is wrong")
	case err != nil || !c.info.Digest.isPlain() ||
		!slices.ContainsFunc(digests, func(a algorithm) bool { return a.isPlain() && a.OID.Equal(c.info.Digest.OID) }):
		return errors.New("it names its digest algorithm in two ways")
	case named.key != c.Signer.PublicKeyAlgorithm || named.hash != 0 && named.hash != c.Hash ||
		!c.info.Algorithm.isPlain() && !c.info.Algorithm.OID.Equal(oidRSAPSS):
		return errors.New("its signature algorithm does not fit its key and digest")
	}
	// The parser passes over a member that it does not expect.
	if again, err := asn1.Marshal(contentInfo{oidSignedData, c.data}); err != nil || !bytes.Equal(again, c.Raw) {
		return errors.New("it holds something that does not belong in it")
	}
	return nil
}

// CheckAsEncoded wants the one form that Encode writes. Other tools write BER, and attach more than a timestamp.
func (c *Container) CheckAsEncoded() error {
	switch {
	case c.wasBER:
		return errors.New("it is no longer in DER")
	case len(c.info.Unsigned) > 1 || len(c.info.Unsigned) == 1 && c.Timestamp == nil:
		return errors.New("something else than a timestamp was attached to it")
	}
	return nil
}

// CheckDetached wants the container to hold no content.
func (c *Container) CheckDetached() error {
	if len(c.data.Encapsulated.Content) > 0 {
		return sigalg.Unsupportedf("it holds content of its own, which some verifiers check in place of the file")
	}
	return nil
}

// isPlain reports whether an algorithm has no parameters, which may be spelled as NULL.
func (a algorithm) isPlain() bool {
	return a.Parameters.FullBytes == nil || bytes.Equal(a.Parameters.FullBytes, asn1.NullBytes)
}
