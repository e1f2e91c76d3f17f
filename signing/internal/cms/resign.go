package cms

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

// Signed is a container like its model, for other content.
type Signed struct {
	Signature []byte

	model      *Container
	attributes []byte
}

// Resign signs the container's attributes again, with the digest of other content in them.
func (c *Container) Resign(key crypto.Signer, digest []byte) (Signed, error) {
	attributes := c.signedAttributes()
	copy(attributes[bytes.Index(attributes, c.Digest):], digest)
	signature, err := key.Sign(rand.Reader, Sum(c.Hash, attributes), c.Hash)
	attributes[0] = c.info.Signed.FullBytes[0]
	return Signed{Signature: signature, model: c, attributes: attributes}, err
}

// MaxSize returns the most that a re-signed container can take with a timestamp token of that size, which may be 0.
func (c *Container) MaxSize(token int) int {
	// Each of the five lengths around a longer signature or a token may take a byte more.
	size := len(c.Raw) + 5
	if key, ok := c.Signer.PublicKey.(*ecdsa.PublicKey); ok {
		size += 2*(key.Params().BitSize/8+3) + 2 - len(c.Signature)
	}
	if token > 0 {
		const wrapping = 32
		size += wrapping + token
	}
	return size
}

// Encode returns the container in DER, with the timestamp token of its signature if one is given.
func (s Signed) Encode(token []byte) []byte {
	data, info := &s.model.data, &s.model.info
	b := cryptobyte.NewBuilder(make([]byte, 0, s.model.MaxSize(len(token))))
	signer := func(b *cryptobyte.Builder) {
		b.AddASN1Int64(int64(info.Version))
		addAll(b, info.ID.FullBytes, info.Digest.Raw, s.attributes, info.Algorithm.Raw)
		b.AddASN1OctetString(s.Signature)
		if token != nil {
			b.AddASN1(asn1.Tag(1).ContextSpecific().Constructed(), func(b *cryptobyte.Builder) {
				b.AddASN1(asn1.SEQUENCE, func(b *cryptobyte.Builder) {
					b.AddASN1ObjectIdentifier(oidTimestampToken)
					b.AddASN1(asn1.SET, func(b *cryptobyte.Builder) { b.AddBytes(token) })
				})
			})
		}
	}
	b.AddASN1(asn1.SEQUENCE, func(b *cryptobyte.Builder) {
		b.AddASN1ObjectIdentifier(oidSignedData)
		b.AddASN1(asn1.Tag(0).ContextSpecific().Constructed(), func(b *cryptobyte.Builder) {
			b.AddASN1(asn1.SEQUENCE, func(b *cryptobyte.Builder) {
				b.AddASN1Int64(int64(data.Version))
				addAll(b, data.Digests.FullBytes, data.Encapsulated.Raw, data.Certificates.FullBytes)
				b.AddASN1(asn1.SET, func(b *cryptobyte.Builder) { b.AddASN1(asn1.SEQUENCE, signer) })
			})
		})
	})
	return b.BytesOrPanic() // only a malformed identifier could fail, and those are constants
}

func addAll(b *cryptobyte.Builder, parts ...[]byte) {
	for _, part := range parts {
		b.AddBytes(part)
	}
}
