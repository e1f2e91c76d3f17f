// Package identity loads the key and certificates that seal documents, or issues them itself.
package identity

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"vidimus/signing/internal/chain"
)

// ErrPIN marks a failure to log in to a token that only a person can fix. Trying again could lock the token.
var ErrPIN = errors.New("cannot log in")

// Identity is a key with its certificates, known to belong together and to be fit for sealing.
type Identity struct {
	Key   crypto.Signer
	Chain []*x509.Certificate // the signer's, then each issuer's
	Given []*x509.Certificate // all that were given, which may include a timestamp server's issuers
}

// Source says where an identity is kept.
type Source struct {
	Key          string // a PEM, DER or PKCS#12 file, or a pkcs11: URI
	Cert         string // more certificates, in any order; optional if they come with the key
	PasswordFile string // holds the key's password or the token's PIN
	DataDir      string // where PINs that a token has refused are noted
}

// Load reads and checks an identity.
func Load(source Source) (*Identity, error) {
	password, err := readPassword(source.PasswordFile)
	if err != nil {
		return nil, err
	}
	var certs []*x509.Certificate
	if source.Cert != "" {
		if certs, err = ReadCertificates(source.Cert); err != nil {
			return nil, err
		}
	}
	var key crypto.Signer
	var beside []*x509.Certificate
	if strings.HasPrefix(source.Key, "pkcs11:") {
		key, beside, err = openToken(source.Key, password, source.DataDir)
	} else if strings.Contains(source.Key, "pin-value=") { // the error for a missing file would quote the PIN
		err = errors.New("--key looks like a token's URI, but does not start with \"pkcs11:\"")
	} else {
		key, beside, err = readKeyFile(source.Key, password)
	}
	if err != nil {
		return nil, err
	}
	id, err := assemble(key, append(certs, beside...))
	if err != nil {
		(&Identity{Key: key}).Close()
	}
	return id, err
}

// Close ends the sessions of a key on a token.
func (id *Identity) Close() {
	if token, ok := id.Key.(io.Closer); ok {
		token.Close()
	}
}

func assemble(key crypto.Signer, certs []*x509.Certificate) (*Identity, error) {
	if err := checkStrength(key.Public()); err != nil {
		return nil, err
	}
	if len(certs) == 0 {
		return nil, errors.New("the key comes without a certificate: give it with --cert")
	}
	var leaf *x509.Certificate
	for _, cert := range certs {
		if samePublicKey(key.Public(), cert.PublicKey) && (leaf == nil || cert.NotAfter.After(leaf.NotAfter)) {
			leaf = cert
		}
	}
	if leaf == nil {
		return nil, fmt.Errorf("the key does not match the certificate %q, nor any other that was given", chain.Name(certs[0]))
	}
	if err := chain.CheckSealing(leaf); err != nil {
		return nil, fmt.Errorf("the certificate %q is not for sealing documents: %w", chain.Name(leaf), err)
	}
	return &Identity{Key: key, Chain: chain.Build(leaf, certs), Given: certs}, nil
}

func samePublicKey(a, b crypto.PublicKey) bool {
	key, ok := a.(interface{ Equal(crypto.PublicKey) bool })
	return ok && key.Equal(b)
}

func checkStrength(key crypto.PublicKey) error {
	kind := "of another kind"
	switch key := key.(type) {
	case *ecdsa.PublicKey:
		if bits := key.Params().BitSize; bits == 256 || bits == 384 {
			return nil
		}
		kind = "ECDSA " + key.Params().Name
	case *rsa.PublicKey:
		if bits := key.N.BitLen(); 2048 <= bits && bits <= 4096 {
			return nil
		}
		kind = fmt.Sprintf("RSA of %d bits", key.N.BitLen())
	}
	return fmt.Errorf("the key is %s; use ECDSA P-256 or P-384, or RSA of 2048 to 4096 bits", kind)
}

// CheckTime returns an error unless every certificate of the chain is valid at that time.
func (id *Identity) CheckTime(at time.Time) error {
	for _, cert := range id.Chain {
		if at.After(cert.NotAfter) {
			return fmt.Errorf("the certificate %q expired at %s", chain.Name(cert), cert.NotAfter.Format(time.RFC3339))
		}
		if at.Before(cert.NotBefore) {
			return fmt.Errorf("the certificate %q is not valid until %s", chain.Name(cert), cert.NotBefore.Format(time.RFC3339))
		}
	}
	return nil
}

// NotAfter returns when the first certificate of the chain expires.
func (id *Identity) NotAfter() time.Time {
	first := id.Chain[0].NotAfter
	for _, cert := range id.Chain[1:] {
		if cert.NotAfter.Before(first) {
			first = cert.NotAfter
		}
	}
	return first
}

// Fingerprint returns the SHA-256 of the signer's certificate, in hexadecimal.
func (id *Identity) Fingerprint() string { return chain.Fingerprint(id.Chain[0]) }
