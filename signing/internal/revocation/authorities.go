package revocation

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/crypto/ocsp"

	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/fetch"
)

const (
	requestTimeout = 15 * time.Second
	maxDownload    = 32 << 20
	// defaultProofTTL is how long a proof is used when it names no next update.
	defaultProofTTL = 5 * time.Minute
	maxSkew         = 5 * time.Minute
	chainTTL        = time.Hour
)

// Authorities asks the servers that certificates name, and remembers the answers. It is safe for concurrent use.
type Authorities struct {
	client *fetch.Client
	proofs cache[*Proof]
	chains cache[[]*x509.Certificate]
}

// NewAuthorities returns one that has asked nothing yet.
func NewAuthorities() *Authorities {
	return &Authorities{client: fetch.New(requestTimeout, maxDownload)}
}

// Chain returns leaf and its issuers up to a root. Those not among known come from the system's roots, or from the
// address that each certificate gives for its issuer.
func (a *Authorities) Chain(ctx context.Context, leaf *x509.Certificate, known []*x509.Certificate) ([]*x509.Certificate, error) {
	return a.chains.get(ctx, cacheKey(append([]*x509.Certificate{leaf}, known...)...), false, func(ctx context.Context) ([]*x509.Certificate, time.Time, error) {
		certs := chain.Build(leaf, known)
		for top := certs[len(certs)-1]; !chain.IsRoot(top); top = certs[len(certs)-1] {
			longer := chain.Build(leaf, slices.Concat(certs, known, a.issuersOf(ctx, top)))
			if len(longer) <= len(certs) {
				return nil, time.Time{}, fmt.Errorf("the certificate of %q, who issued %q, is not to be found: add it to --cert", top.Issuer, chain.Name(top))
			}
			certs = longer
		}
		return certs, time.Now().Add(chainTTL), nil
	})
}

func (a *Authorities) issuersOf(ctx context.Context, cert *x509.Certificate) []*x509.Certificate {
	if chains, err := cert.Verify(x509.VerifyOptions{KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}); err == nil {
		return chains[0]
	}
	for _, address := range cert.IssuingCertificateURL {
		if der, err := a.download(ctx, address); err == nil {
			if certs, err := chain.Parse(der); err == nil {
				return certs
			}
		}
	}
	return nil
}

// Proof returns a current proof for a certificate that HasSource: by OCSP if it can, since CRLs may be large.
// It is kept until its next update; refresh asks again sooner.
func (a *Authorities) Proof(ctx context.Context, cert, issuer *x509.Certificate, refresh bool) (*Proof, error) {
	return a.proofs.get(ctx, cacheKey(cert, issuer), refresh, func(ctx context.Context) (*Proof, time.Time, error) {
		var failures []error
		for i, address := range slices.Concat(cert.OCSPServer, cert.CRLDistributionPoints) {
			ask := a.askCRL
			if i < len(cert.OCSPServer) {
				ask = a.askOCSP
			}
			proof, err := ask(ctx, address, cert, issuer)
			var expires time.Time
			if _, revoked := errors.AsType[*RevokedError](err); revoked { // the next source may lag behind
				return nil, expires, err
			}
			if err == nil {
				expires, err = proof.keepUntil()
			}
			if err == nil {
				return proof, expires, nil
			}
			failures = append(failures, fmt.Errorf("%q: %w", address, err))
		}
		return nil, time.Time{}, fmt.Errorf("no revocation data for %q: %w", chain.Name(cert), errors.Join(failures...))
	})
}

// keepUntil refuses a proof that is not current.
func (p *Proof) keepUntil() (time.Time, error) {
	now, until := time.Now(), p.CurrentUntil()
	switch {
	case p.Revoked: // an old proof of revocation is as good as a new one
		return now.Add(defaultProofTTL), nil
	case p.ThisUpdate.After(now.Add(maxSkew)):
		return until, errors.New("its answer is dated in the future")
	case !until.After(now):
		return until, errors.New("its answer is out of date")
	}
	return until, nil
}

func (a *Authorities) askOCSP(ctx context.Context, address string, cert, issuer *x509.Certificate) (*Proof, error) {
	request, err := ocsp.CreateRequest(cert, issuer, nil)
	if err != nil {
		return nil, err
	}
	answer, err := a.client.Post(ctx, address, "application/ocsp-request", request)
	if err != nil {
		return nil, err
	}
	return FromOCSP(answer, cert, issuer)
}

func (a *Authorities) askCRL(ctx context.Context, address string, cert, issuer *x509.Certificate) (*Proof, error) {
	der, err := a.download(ctx, address)
	if err != nil {
		return nil, err
	}
	list, err := x509.ParseRevocationList(der)
	if err != nil {
		return nil, err
	}
	return FromCRL(list, cert, issuer)
}

// download returns DER, which some authorities publish as PEM.
func (a *Authorities) download(ctx context.Context, address string) ([]byte, error) {
	content, err := a.client.Get(ctx, address)
	if block, _ := pem.Decode(content); block != nil {
		content = block.Bytes
	}
	return content, err
}

func cacheKey(certs ...*x509.Certificate) (key string) {
	for _, cert := range certs {
		key += chain.Fingerprint(cert)
	}
	return key
}
