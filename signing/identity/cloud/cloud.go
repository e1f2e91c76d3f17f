// Package cloud signs with keys in AWS KMS, Google Cloud KMS and Azure Key Vault. Importing it lets package identity
// open awskms:, cloudkms: and azurekms: URIs.
package cloud

import (
	"context"
	"crypto"
	"crypto/rand"
	"fmt"
	"io"
	"net/url"
	"time"

	"go.step.sm/crypto/kms/uri"

	"vidimus/internal/backoff"
	"vidimus/signing/identity"
)

// No new attempt starts after these times. Each attempt may take 15 s, which go.step.sm/crypto fixes.
const (
	openPatience = 3 * time.Second
	signPatience = 15 * time.Second
)

var retries = backoff.Policy{First: 50 * time.Millisecond, Max: 2 * time.Second}

// service is one cloud's key service.
type service struct {
	example string
	// connect makes a client for the key at a URI, without a call to the service.
	connect func(address *uri.URI) (client, error)
	// refusal returns the service's reason if err is its answer that it will not use the key. It returns "" for
	// throttling and outages.
	refusal func(err error) string
}

type client interface {
	// signer fetches the public key.
	signer() (crypto.Signer, error)
	io.Closer
}

func init() {
	for scheme, service := range map[string]service{
		"awskms":   {awsExample, connectAWS, awsRefusal},
		"cloudkms": {googleExample, connectGoogle, googleRefusal},
		"azurekms": {azureExample, connectAzure, azureRefusal},
	} {
		identity.RegisterScheme(scheme, service.open)
	}
}

// open never quotes the URI in an error: it may hold a secret.
func (s service) open(text string) (identity.RemoteKey, error) {
	address, err := uri.Parse(text)
	if err == nil {
		_, err = url.ParseQuery(address.RawQuery) // address.Get would pass over what it cannot read
	}
	if err != nil || address.Fragment != "" {
		return nil, fmt.Errorf("the key's URI is malformed; write it like %s, with & between attributes after the ?, "+
			"and any of ; & + # %% in a value percent-encoded", s.example)
	}
	k := &key{service: s}
	if k.client, err = s.connect(address); err != nil {
		return nil, err
	}
	err = s.retry(context.Background(), openPatience, func() (err error) {
		k.remote, err = k.signer()
		return err
	})
	if err != nil {
		k.Close()
		return nil, fmt.Errorf("fetching the public key: %w", err)
	}
	return k, nil
}

// retry repeats a call through throttling and outages. The SDKs' own retries leave out some of each.
func (s service) retry(ctx context.Context, patience time.Duration, call func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for failures := 1; ; failures++ {
		err := call()
		if err == nil {
			return nil
		}
		if reason := s.refusal(err); reason != "" {
			return fmt.Errorf("%w: %s", identity.ErrKeyUnusable, reason)
		}
		if backoff.Sleep(ctx, retries.Delay(failures)) != nil {
			return err
		}
	}
}

type key struct {
	service
	client
	remote crypto.Signer
}

func (k *key) Public() crypto.PublicKey { return k.remote.Public() }

func (k *key) Sign(ctx context.Context, digest []byte, hash crypto.Hash) (signature []byte, err error) {
	err = k.retry(ctx, signPatience, func() (err error) {
		signature, err = k.remote.Sign(rand.Reader, digest, hash)
		return err
	})
	return signature, err
}
