// Package identity loads the key and certificates that seal documents, or issues them itself.
package identity

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"vidimus/signing/internal/chain"
)

var (
	// ErrLogin marks a failure to log in to a token which the token may count toward locking itself.
	ErrLogin = errors.New("cannot log in")
	// ErrPIN marks an ErrLogin that only a person can fix.
	ErrPIN = fmt.Errorf("%w", ErrLogin)
)

// Identity is a key with its certificates, known to belong together and to be fit for sealing.
type Identity struct {
	Key   crypto.Signer
	Chain []*x509.Certificate // the signer's, then each issuer's
	Given []*x509.Certificate // all that were given, which may include a timestamp server's issuers
}

// Load reads and checks an identity.
func Load(source Source) (*Identity, error) {
	key, certs, err := source.OpenKey()
	if err != nil {
		return nil, err
	}
	id, err := assemble(key, certs)
	if err != nil {
		CloseKey(key)
	}
	return id, err
}

// Close lets go of the key.
func (id *Identity) Close() { CloseKey(id.Key) }

func assemble(key crypto.Signer, certs []*x509.Certificate) (*Identity, error) {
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
