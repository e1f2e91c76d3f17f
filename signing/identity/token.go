//go:build cgo

package identity

import (
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ThalesGroup/crypto11"
)

const (
	maxSessions = 32
	sessionWait = 10 * time.Second
)

// tokenKey is a key on a PKCS#11 token. It signs on a pool of sessions, and makes a new pool when the token has dropped them.
type tokenKey struct {
	address tokenAddress
	dataDir string
	public  crypto.PublicKey

	// Guarded by tokens.
	context *crypto11.Context // nil while disconnected
	key     crypto.Signer
	refused error // a PIN is never tried twice: a few more tries would lock the token
}

// openToken returns a key on a token, and the certificates that the token keeps with its keys.
func openToken(uri, pin, dataDir string) (crypto.Signer, []*x509.Certificate, error) {
	address, err := parseTokenURI(uri, pin)
	if err != nil {
		return nil, nil, err
	}
	address.config.MaxSessions, address.config.PoolWaitTimeout = maxSessions, sessionWait
	k := &tokenKey{address: address, dataDir: dataDir}
	tokens.Lock()
	defer tokens.Unlock()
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
	config.LoginNotSupported = true // see login
	context, err := crypto11.Configure(&config)
	if err != nil {
		return fmt.Errorf("opening the token through %s: %w", config.Path, err)
	}
	if err := k.login(); err != nil {
		return errors.Join(err, context.Close())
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
	tokens.RLock()
	signature, err := k.trySign(random, digest, options)
	tokens.RUnlock()
	if err == nil {
		return signature, nil
	}
	tokens.Lock()
	defer tokens.Unlock()
	// Another caller may have reconnected meanwhile.
	if signature, err = k.trySign(random, digest, options); err == nil {
		return signature, nil
	}
	if k.refused != nil {
		return nil, k.refused
	}
	k.disconnect()
	if err := k.connect(); err != nil {
		return nil, err
	}
	return k.trySign(random, digest, options)
}

func (k *tokenKey) trySign(random io.Reader, digest []byte, options crypto.SignerOpts) ([]byte, error) {
	if k.context == nil {
		return nil, errors.New("the token is not connected")
	}
	return k.key.Sign(random, digest, options)
}

func (k *tokenKey) disconnect() {
	if k.context != nil {
		k.context.Close()
		k.context = nil
	}
}

func (k *tokenKey) Close() error {
	tokens.Lock()
	defer tokens.Unlock()
	k.disconnect()
	return nil
}
