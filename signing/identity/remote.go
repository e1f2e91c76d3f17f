package identity

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"time"
)

// signTimeout is the longest wait for a remote key's signature, retries included.
const signTimeout = 30 * time.Second

// ErrKeyUnusable marks a remote key that is denied, disabled, gone or signs wrongly. Trying it again is harmless.
var ErrKeyUnusable = errors.New("the key cannot be used")

// RemoteKey is a key that signs outside this process, on a token or in a cloud.
type RemoteKey interface {
	Public() crypto.PublicKey
	// Sign uses ECDSA or RSA PKCS #1 v1.5. It need not return as soon as ctx ends.
	Sign(ctx context.Context, digest []byte, hash crypto.Hash) ([]byte, error)
	Close() error
}

// checkedKey waits for a remote key no longer than ctx and signTimeout allow, and verifies each of its signatures:
// what a key's name stands for can change at any time.
type checkedKey struct {
	RemoteKey
	ctx context.Context
}

// KeyWithin returns the key, for signatures that are given up when ctx ends.
func (id *Identity) KeyWithin(ctx context.Context) crypto.Signer {
	if key, remote := id.Key.(checkedKey); remote {
		return checkedKey{key.RemoteKey, ctx}
	}
	return id.Key
}

func (k checkedKey) Sign(_ io.Reader, digest []byte, options crypto.SignerOpts) ([]byte, error) {
	ctx, cancel := context.WithTimeout(k.ctx, signTimeout)
	defer cancel()
	var signature []byte
	done := make(chan error, 1)
	go func() { // neither a call into a token's module nor one of the cloud signers can be interrupted
		var err error
		signature, err = k.RemoteKey.Sign(ctx, digest, options.HashFunc())
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, fmt.Errorf("it gave no answer in time: %w", ctx.Err())
	case err := <-done:
		if err != nil {
			return nil, err
		}
	}
	if !verifies(k.Public(), options.HashFunc(), digest, signature) {
		return nil, fmt.Errorf("%w: its signature does not fit its public key, so it signs wrongly or has been replaced by another", ErrKeyUnusable)
	}
	return signature, nil
}

func verifies(key crypto.PublicKey, hash crypto.Hash, digest, signature []byte) bool {
	switch key := key.(type) {
	case *ecdsa.PublicKey:
		return ecdsa.VerifyASN1(key, digest, signature)
	case *rsa.PublicKey:
		return rsa.VerifyPKCS1v15(key, hash, digest, signature) == nil
	}
	return false
}

// HashFor matches the digest's strength to the key's.
func HashFor(key crypto.PublicKey) crypto.Hash {
	if key, ok := key.(*ecdsa.PublicKey); ok && key.Params().BitSize > 256 {
		return crypto.SHA384
	}
	return crypto.SHA256
}

// trialDigest is that of a text which is neither a seal nor a certificate, so its signature is of no use to anyone.
func trialDigest(hash crypto.Hash) []byte {
	text := []byte("Vidimus tries this key")
	if hash == crypto.SHA384 {
		return new(sha512.Sum384(text))[:]
	}
	return new(sha256.Sum256(text))[:]
}

// TryKey has a key make a trial signature.
func TryKey(key crypto.Signer) error {
	hash := HashFor(key.Public())
	if _, err := key.Sign(rand.Reader, trialDigest(hash), hash); err != nil {
		return fmt.Errorf("a trial signature failed: %w", err)
	}
	return nil
}
