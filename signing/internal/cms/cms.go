// Package cms reads, checks and re-signs the signature containers (RFC 5652) that seals and timestamps are made of.
//
// It works on digests: pdfsign's CMS library wants the signed bytes in one piece, which costs two copies of the file.
package cms

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/sigalg"
)

const maxCertificates = 2 * chain.MaxLength

var (
	oidData           = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 1}
	oidSignedData     = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 2}
	oidContentType    = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 3}
	oidMessageDigest  = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 4}
	oidSigningCert    = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 2, 12}
	oidTimestampToken = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 2, 14}
	oidSigningCertV2  = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 2, 47}
)

type contentInfo struct {
	Type asn1.ObjectIdentifier
	Data signedData `asn1:"explicit,tag:0"`
}

type signedData struct {
	Version      int
	Digests      asn1.RawValue
	Encapsulated encapsulated
	Certificates asn1.RawValue `asn1:"optional,tag:0"`
	CRLs         asn1.RawValue `asn1:"optional,tag:1"`
	Signers      []signerInfo  `asn1:"set"`
}

type encapsulated struct {
	Raw     asn1.RawContent
	Type    asn1.ObjectIdentifier
	Content []byte `asn1:"optional,explicit,tag:0"`
}

type signerInfo struct {
	Version   int
	ID        asn1.RawValue
	Digest    algorithm
	Signed    asn1.RawValue `asn1:"optional,tag:0"`
	Algorithm algorithm
	Signature []byte
	Unsigned  []attribute `asn1:"optional,tag:1"`
}

type algorithm struct {
	Raw        asn1.RawContent
	OID        asn1.ObjectIdentifier
	Parameters asn1.RawValue `asn1:"optional"`
}

type attribute struct {
	Type   asn1.ObjectIdentifier
	Values asn1.RawValue
}

// Container is a SignedData with one signer.
type Container struct {
	Raw          []byte // in DER
	Signer       *x509.Certificate
	Certificates []*x509.Certificate
	Hash         crypto.Hash
	Digest       []byte // of the content, as the signer saw it; nil if the content itself was signed
	Signature    []byte
	Timestamp    []byte // the RFC 3161 token over Signature, if there is one

	data       signedData
	info       signerInfo
	attributes []attribute
	wasBER     bool
	content    [][]byte // in place of signed attributes
}

// Parse reads a container in DER or BER, which may be padded with zeros as it is in a PDF.
func Parse(padded []byte) (*Container, error) {
	der, padding, ok := toDER(padded)
	var outer contentInfo
	_, err := asn1.Unmarshal(der, &outer)
	switch {
	case !ok || err != nil || !outer.Type.Equal(oidSignedData):
		return nil, errors.New("it is not a CMS signature")
	case len(bytes.TrimLeft(padding, "\x00")) > 0:
		return nil, errors.New("there is data in the padding after it")
	case len(outer.Data.Signers) != 1:
		return nil, fmt.Errorf("it has %d signers where one belongs", len(outer.Data.Signers))
	}
	c := &Container{Raw: der, wasBER: !bytes.HasPrefix(padded, der), data: outer.Data, info: outer.Data.Signers[0]}
	c.Signature, c.Timestamp = c.info.Signature, find(c.info.Unsigned, oidTimestampToken)
	if c.Hash, err = hashOf(c.info.Digest.OID); err != nil {
		return nil, err
	}
	if c.Certificates, err = chain.Parse(plainCertificates(c.data.Certificates.Bytes)); err != nil {
		return nil, sigalg.Unsupportedf("one of its certificates cannot be read: %v", err)
	}
	if len(c.Certificates) > maxCertificates {
		return nil, sigalg.Unsupportedf("it holds more than %d certificates", maxCertificates)
	}
	i := slices.IndexFunc(c.Certificates, c.info.names)
	if i < 0 {
		return nil, sigalg.Unsupportedf("it lacks its signer's certificate")
	}
	c.Signer = c.Certificates[i]
	if c.info.Signed.FullBytes == nil {
		// Only plain data may be signed without attributes (5.3), so that is its type.
		plain, err := asn1.Marshal(oidData)
		c.attributes = []attribute{{Type: oidContentType, Values: asn1.RawValue{Bytes: plain}}}
		return c, err
	}
	if _, err := asn1.UnmarshalWithParams(c.signedAttributes(), &c.attributes, "set"); err != nil {
		return nil, errors.New("its signed attributes are malformed")
	}
	if _, err := asn1.Unmarshal(find(c.attributes, oidMessageDigest), &c.Digest); err != nil {
		return nil, errors.New("it lacks the digest of what was signed")
	}
	return c, nil
}

// SetContent gives a container that has no Digest the content that Check must find signed.
func (c *Container) SetContent(parts ...[]byte) { c.content = parts }

// plainCertificates leaves out the other kinds that the set may hold (10.2.2): timestamp hardware adds attribute certificates.
func plainCertificates(set []byte) []byte {
	const lastOtherKind = 3
	for rest := set; len(rest) > 0; {
		var item asn1.RawValue
		after, err := asn1.Unmarshal(rest, &item)
		if err != nil {
			break
		}
		if item.Class == asn1.ClassContextSpecific && item.Tag <= lastOtherKind {
			return set[:len(set)-len(rest)] // DER sorts them last
		}
		rest = after
	}
	return set
}

// names reports whether the signer's identifier (RFC 5652, 5.3) means this certificate.
func (info signerInfo) names(cert *x509.Certificate) bool {
	if info.ID.Class == asn1.ClassContextSpecific {
		return bytes.Equal(info.ID.Bytes, cert.SubjectKeyId)
	}
	var id struct {
		Issuer asn1.RawValue
		Serial *big.Int
	}
	_, err := asn1.Unmarshal(info.ID.FullBytes, &id)
	return err == nil && bytes.Equal(id.Issuer.FullBytes, cert.RawIssuer) && id.Serial.Cmp(cert.SerialNumber) == 0
}

// signedAttributes returns a copy of the bytes that the key signs: the attributes under the tag of a SET or, without
// any, the content (5.4).
func (c *Container) signedAttributes() []byte {
	if c.info.Signed.FullBytes == nil {
		return slices.Concat(c.content...)
	}
	return slices.Concat([]byte{0x31}, c.info.Signed.FullBytes[1:])
}

func find(attributes []attribute, oid asn1.ObjectIdentifier) []byte {
	for _, a := range attributes {
		if a.Type.Equal(oid) {
			return a.Values.Bytes
		}
	}
	return nil
}
