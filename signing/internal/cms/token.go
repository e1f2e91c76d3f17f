package cms

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"math/big"
	"slices"
	"time"
)

var oidTSTInfo = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 1, 4}

// tstInfo is the start of a TSTInfo (RFC 3161, 2.4.2).
type tstInfo struct {
	Version int
	Policy  asn1.RawValue
	Imprint struct {
		Algorithm algorithm
		Digest    []byte
	}
	Serial   *big.Int
	Time     time.Time `asn1:"generalized"`
	Accuracy struct{}  `asn1:"optional"`
	Ordering bool      `asn1:"optional"`
	Nonce    *big.Int  `asn1:"optional"`
}

// Token is a timestamp token whose signature holds. Whether its signer is trusted is another matter.
type Token struct {
	*Container
	Time        time.Time
	Policy      x509.OID
	ImprintHash crypto.Hash
	Imprint     []byte
	Nonce       *big.Int // nil if it has none
}

// ParseToken reads and checks a timestamp token, which may be padded with zeros.
func ParseToken(padded []byte) (*Token, error) {
	c, err := Parse(padded)
	if err != nil {
		return nil, err
	}
	content := c.data.Encapsulated.Content
	var info tstInfo
	if _, err := asn1.Unmarshal(content, &info); err != nil || !c.data.Encapsulated.Type.Equal(oidTSTInfo) {
		return nil, errors.New("it is not a timestamp token")
	}
	if !bytes.Equal(c.Digest, Sum(c.Hash, content)) {
		return nil, errors.New("it was changed after it was signed")
	}
	if err := errors.Join(c.Check(), checkAuthority(c.Signer, info.Time)); err != nil {
		return nil, err
	}
	token := &Token{Container: c, Time: info.Time.UTC(), Imprint: info.Imprint.Digest, Nonce: info.Nonce}
	_ = token.Policy.UnmarshalBinary(info.Policy.Bytes) // a malformed one stays empty, and is no policy that was asked for
	token.ImprintHash, err = hashOf(info.Imprint.Algorithm.OID)
	return token, err
}

// checkAuthority follows RFC 3161, 2.3. Without it, whoever holds a sealing key could date their own seals.
func checkAuthority(cert *x509.Certificate, at time.Time) error {
	if !slices.Equal(cert.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping}) {
		return errors.New("its certificate is not one for timestamping alone")
	}
	if at.Before(cert.NotBefore) || at.After(cert.NotAfter) {
		return errors.New("its certificate was not valid at the time that it gives")
	}
	return nil
}
