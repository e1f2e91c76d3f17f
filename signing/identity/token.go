//go:build cgo

package identity

import (
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ThalesGroup/crypto11"
	"github.com/miekg/pkcs11"
)

const (
	maxSessions = 32
	sessionWait = 10 * time.Second
)

var errWrongPIN = errors.New("the token refused the PIN")

// tokenKey is a key on a PKCS#11 token. It signs on a pool of sessions, and makes a new pool when the token has dropped them.
type tokenKey struct {
	address tokenAddress
	public  crypto.PublicKey

	mu      sync.RWMutex      // held for reading while signing
	context *crypto11.Context // nil while disconnected
	key     crypto.Signer
	refused error // a PIN is never tried twice: a few more tries would lock the token
}

// openToken returns a key on a token, and the certificates that the token keeps with its keys.
func openToken(uri, pin string) (crypto.Signer, []*x509.Certificate, error) {
	address, err := parseTokenURI(uri, pin)
	if err != nil {
		return nil, nil, err
	}
	address.config.MaxSessions, address.config.PoolWaitTimeout = maxSessions, sessionWait
	k := &tokenKey{address: address}
	if err := k.connect(); err != nil {
		return nil, nil, err
	}
	k.public = k.key.Public()

	// A token that cannot list certificates is still of use with --cert.
	pairs, _ := k.context.FindAllPairedCertificates()
	var certs []*x509.Certificate
	for _, pair := range pairs {
		certs = append(certs, pair.Leaf)
	}
	return k, certs, nil
}

func (k *tokenKey) connect() error {
	config := k.address.config
	context, err := crypto11.Configure(&config)
	for _, code := range []pkcs11.Error{pkcs11.CKR_PIN_INCORRECT, pkcs11.CKR_PIN_LEN_RANGE, pkcs11.CKR_PIN_LOCKED} {
		if errors.Is(err, code) {
			k.refused = fmt.Errorf("%w (%w)", errWrongPIN, code)
			return k.refused
		}
	}
	if err != nil {
		return fmt.Errorf("opening the token through %s: %w", config.Path, err)
	}
	key, err := k.find(context)
	if err != nil {
		return errors.Join(err, context.Close())
	}
	k.context, k.key = context, key
	return nil
}

func (k *tokenKey) find(context *crypto11.Context) (crypto.Signer, error) {
	var keys []crypto11.Signer
	var err error
	if len(k.address.id)+len(k.address.label) == 0 {
		keys, err = context.FindAllKeyPairs()
	} else {
		keys, err = context.FindKeyPairs(k.address.id, k.address.label)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("looking for the key on the token: %w", err)
	case len(keys) == 0:
		return nil, errors.New("the token has no such key, with its public key or its certificate beside it")
	case len(keys) > 1:
		return nil, fmt.Errorf("%d keys on the token fit the pkcs11: URI: choose one with object or id", len(keys))
	case k.public != nil && !samePublicKey(k.public, keys[0].Public()):
		return nil, errors.New("the key on the token is no longer that of the certificate")
	}
	return keys[0], nil
}

func (k *tokenKey) Public() crypto.PublicKey { return k.public }

// Sign connects anew after any failure: modules report a lost token in too many ways to tell them from the rest.
func (k *tokenKey) Sign(random io.Reader, digest []byte, options crypto.SignerOpts) ([]byte, error) {
	signature, used, err := k.trySign(random, digest, options)
	if err == nil {
		return signature, nil
	}
	if err := k.reconnect(used); err != nil {
		return nil, err
	}
	signature, _, err = k.trySign(random, digest, options)
	return signature, err
}

func (k *tokenKey) trySign(random io.Reader, digest []byte, options crypto.SignerOpts) ([]byte, *crypto11.Context, error) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	if k.context == nil {
		return nil, nil, errors.New("the token is not connected")
	}
	signature, err := k.key.Sign(random, digest, options)
	return signature, k.context, err
}

// reconnect replaces a connection that failed, unless another caller has done so.
func (k *tokenKey) reconnect(failed *crypto11.Context) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.refused != nil || k.context != nil && k.context != failed {
		return k.refused
	}
	k.disconnect()
	return k.connect()
}

func (k *tokenKey) disconnect() {
	if k.context != nil {
		k.context.Close()
		k.context = nil
	}
}

func (k *tokenKey) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.disconnect()
	return nil
}
