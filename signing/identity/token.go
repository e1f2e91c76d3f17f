//go:build cgo

package identity

import (
	"context"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/miekg/pkcs11"
)

var errDetached = errors.New("the token is not connected")

// tokenKey is a key on a PKCS#11 token. It connects again when the token has dropped its sessions.
type tokenKey struct {
	address  tokenAddress
	token    *token
	refusals refusals
	public   crypto.PublicKey
	loginErr error // may be a vendor's way to refuse the PIN, so this key tries no more; guarded by loginLock

	// Guarded by tokensLock.
	handle      pkcs11.ObjectHandle
	epoch       int // the token's, when handle was found
	isRSA       bool
	alwaysLogin bool // CKA_ALWAYS_AUTHENTICATE
	closed      bool
}

// openToken returns a key on a token, and the token's certificates.
func openToken(uri, pin, dataDir string, given []*x509.Certificate) (RemoteKey, []*x509.Certificate, error) {
	address, err := parseTokenURI(uri, pin)
	if err != nil {
		return nil, nil, err
	}
	k := &tokenKey{address: address, refusals: refusals{dataDir: dataDir, pin: address.pin}}
	certs, err := k.open()
	if err == nil && k.public == nil {
		k.public, err = k.publicKeyAmong(slices.Concat(given, certs))
	}
	if err != nil {
		k.Close()
		return nil, nil, err
	}
	return k, certs, nil
}

func (k *tokenKey) open() ([]*x509.Certificate, error) {
	tokensLock.Lock()
	defer tokensLock.Unlock()
	if k.token = tokens[k.address.token]; k.token == nil {
		k.token = &token{tokenSelector: k.address.token}
		tokens[k.address.token] = k.token
	}
	k.token.keys++
	if err := k.attach(); err != nil {
		return nil, err
	}
	k.public = k.token.publicKey(k.handle)
	return k.token.certificates(), nil
}

// publicKeyAmong learns from a signature which certificate is the key's, for a token that keeps no public key.
func (k *tokenKey) publicKeyAmong(certs []*x509.Certificate) (crypto.PublicKey, error) {
	if len(certs) == 0 {
		return nil, errors.New("the token keeps no public key or certificate with this key: give its certificate with --cert")
	}
	digest := trialDigest(crypto.SHA256)
	signature, err := k.Sign(context.Background(), digest, crypto.SHA256)
	if err != nil {
		return nil, fmt.Errorf("a trial signature failed: %w", err)
	}
	for _, cert := range certs {
		if verifies(cert.PublicKey, crypto.SHA256, digest, signature) {
			return cert.PublicKey, nil
		}
	}
	return nil, errors.New("the key on the token does not match any certificate: give its own with --cert")
}

// attach connects and logs in as far as need be, and finds the key.
func (k *tokenKey) attach() error {
	t := k.token
	if err := t.connect(); err != nil {
		return err
	}
	if err := k.logIn(); err != nil {
		return err
	}
	keys, err := t.find(pkcs11.CKO_PRIVATE_KEY, k.address.id, k.address.label)
	switch {
	case err != nil:
		return fmt.Errorf("looking for the key on the token: %w", err)
	case len(keys) == 0:
		return fmt.Errorf("%w: the token has no such key", ErrKeyUnusable)
	case len(keys) > 1:
		return fmt.Errorf("%w: %d keys on the token fit the pkcs11: URI; choose one with object or id", ErrKeyUnusable, len(keys))
	}
	k.handle, k.epoch = keys[0], t.epoch
	k.isRSA = t.has(k.handle, pkcs11.NewAttribute(pkcs11.CKA_KEY_TYPE, pkcs11.CKK_RSA))
	k.alwaysLogin = t.has(k.handle, pkcs11.NewAttribute(pkcs11.CKA_ALWAYS_AUTHENTICATE, true))
	return nil
}

func (k *tokenKey) Public() crypto.PublicKey { return k.public }

// Sign connects anew after any failure: modules report a lost token in too many ways to tell them from the rest.
func (k *tokenKey) Sign(ctx context.Context, digest []byte, hash crypto.Hash) ([]byte, error) {
	tokensLock.RLock()
	signature, err := k.trySign(ctx, digest, hash)
	tokensLock.RUnlock()
	if err == nil || errors.Is(err, ctx.Err()) {
		return signature, err
	}
	tokensLock.Lock()
	defer tokensLock.Unlock()
	if k.closed || ctx.Err() != nil { // its caller has stopped waiting
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // every session is idle now
	// Another caller may have reconnected meanwhile.
	if !errors.Is(err, ErrLogin) {
		signature, err = k.trySign(ctx, digest, hash)
	}
	if err != nil && !errors.Is(err, ErrLogin) {
		if !errors.Is(err, errDetached) {
			k.token.disconnect()
		}
		if err = k.attach(); err == nil {
			signature, err = k.trySign(ctx, digest, hash)
		}
	}
	if err != nil {
		k.token.disconnect() // which also ends a signature that was begun
	}
	if errors.Is(err, pkcs11.Error(pkcs11.CKR_KEY_FUNCTION_NOT_PERMITTED)) {
		err = fmt.Errorf("%w: the token does not let it sign (%w)", ErrKeyUnusable, err)
	}
	return signature, err
}

func (k *tokenKey) trySign(ctx context.Context, digest []byte, hash crypto.Hash) ([]byte, error) {
	t := k.token
	if k.closed || k.epoch != t.epoch {
		return nil, errDetached
	}
	session, err := t.takeSession(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { t.idle <- session }()

	mechanism := pkcs11.NewMechanism(pkcs11.CKM_ECDSA, nil)
	if k.isRSA {
		mechanism, digest = pkcs11.NewMechanism(pkcs11.CKM_RSA_PKCS, nil), digestInfo(digest, hash)
	}
	begin := func() error { return t.module.SignInit(session, []*pkcs11.Mechanism{mechanism}, k.handle) }
	if k.alwaysLogin {
		err = k.tryPIN(session, pkcs11.CKU_CONTEXT_SPECIFIC, begin)
	} else {
		err = begin()
	}
	if err != nil {
		return nil, err
	}
	signature, err := t.module.Sign(session, digest)
	if err != nil || k.isRSA {
		return signature, err
	}
	half := len(signature) / 2
	return asn1.Marshal([]*big.Int{new(big.Int).SetBytes(signature[:half]), new(big.Int).SetBytes(signature[half:])})
}

var hashOIDs = map[crypto.Hash]asn1.ObjectIdentifier{
	crypto.SHA256: {2, 16, 840, 1, 101, 3, 4, 2, 1},
	crypto.SHA384: {2, 16, 840, 1, 101, 3, 4, 2, 2},
}

// digestInfo is what RSA signs in PKCS #1 v1.5 (RFC 8017, 9.2).
func digestInfo(digest []byte, hash crypto.Hash) []byte {
	info, _ := asn1.Marshal(struct { // HashFor returns no other hash, and each signature is verified
		Algorithm pkix.AlgorithmIdentifier
		Digest    []byte
	}{pkix.AlgorithmIdentifier{Algorithm: hashOIDs[hash], Parameters: asn1.NullRawValue}, digest})
	return info
}

func (k *tokenKey) Close() error {
	tokensLock.Lock()
	defer tokensLock.Unlock()
	if k.closed {
		return nil
	}
	k.closed = true
	if k.token.keys--; k.token.keys == 0 {
		k.token.disconnect()
		delete(tokens, k.token.tokenSelector)
	}
	return nil
}
