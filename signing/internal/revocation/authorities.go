package revocation

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/crypto/ocsp"

	"vidimus/internal/backoff"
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
	// maxLag is how far behind a timestamp a responder may be, and still be waited for.
	maxLag      = 3 * time.Second
	triesIfBusy = 3
)

var busyPolicy = backoff.Policy{First: 100 * time.Millisecond, Max: time.Second}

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
	return a.chains.get(ctx, cacheKey(append([]*x509.Certificate{leaf}, known...)...), whenExpired, func(ctx context.Context) ([]*x509.Certificate, time.Time, error) {
		certs := chain.Build(leaf, known)
		for top := certs[len(certs)-1]; !chain.IsRoot(top); top = certs[len(certs)-1] {
			found, unreadable := a.issuersOf(ctx, top)
			candidates := slices.Concat(certs, known, found)
			longer := chain.Build(leaf, candidates)
			if len(longer) <= len(certs) {
				return nil, time.Time{}, cmp.Or(chain.CheckEnd(top, candidates), unreadable,
					fmt.Errorf("the certificate of %q, who issued %q, is not to be found: add it to --cert", top.Issuer, chain.Name(top)))
			}
			certs = longer
		}
		return certs, time.Now().Add(chainTTL), nil
	})
}

// issuersOf returns an error only for an issuer that it finds, and cannot use.
func (a *Authorities) issuersOf(ctx context.Context, cert *x509.Certificate) ([]*x509.Certificate, error) {
	if chains, err := cert.Verify(x509.VerifyOptions{KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}); err == nil {
		return chains[0], nil
	}
	for _, address := range cert.IssuingCertificateURL {
		if der, err := a.download(ctx, address); err == nil {
			if certs, err := chain.Parse(der); err == nil || errors.Is(err, errors.ErrUnsupported) {
				return certs, err
			}
		}
	}
	return nil, nil
}

// Proof returns a current proof for a certificate that HasSource: by OCSP if it can, since CRLs may be large.
// Each source's answer is kept until its next update; refresh asks again sooner.
func (a *Authorities) Proof(ctx context.Context, cert, issuer *x509.Certificate, refresh bool) (*Proof, error) {
	if err := CheckSources(cert); err != nil {
		return nil, err
	}
	key, addresses := cacheKey(cert, issuer), slices.Concat(cert.OCSPServer, cert.CRLDistributionPoints)
	var failures []error
	for i, address := range addresses {
		if !isHTTP(address) {
			continue
		}
		mode := whenExpired
		if refresh {
			mode = always
		} else if slices.ContainsFunc(addresses[i+1:], func(later string) bool { return a.proofs.holds(key + later) }) {
			mode = retryInBackground
		}
		earlier := errors.Join(failures...)
		proof, err := a.proofs.get(ctx, key+address, mode, func(ctx context.Context) (*Proof, time.Time, error) {
			ask := a.askCRL
			if i < len(cert.OCSPServer) {
				ask = a.askOCSP
			}
			proof, err := ask(ctx, address, cert, issuer)
			if err != nil {
				return nil, time.Time{}, err
			}
			expires, err := proof.keepUntil()
			if err == nil && earlier != nil && !proof.IsOCSP {
				slog.Warn("a CRL stands in for a source that failed", "certificate", chain.Name(cert), "bytes", len(proof.Raw), "error", earlier)
			}
			return proof, expires, err
		})
		if err == nil {
			return proof, nil
		}
		if _, revoked := errors.AsType[*RevokedError](err); revoked || ctx.Err() != nil { // the next source may lag behind
			return nil, err
		}
		failures = append(failures, fmt.Errorf("%q: %w", address, err))
	}
	return nil, fmt.Errorf("no revocation data for %q: %w", chain.Name(cert), errors.Join(failures...))
}

// ProofAfter is Proof, but tries for one that is dated after a time. An authority that makes its answers in advance, as
// CRLs are made, may have none yet. Then the proof is older.
func (a *Authorities) ProofAfter(ctx context.Context, cert, issuer *x509.Certificate, at time.Time) (*Proof, error) {
	proof, err := a.Proof(ctx, cert, issuer, false)
	tooOld := func() bool { return err == nil && proof.IsOCSP && !proof.Revoked && !proof.ThisUpdate.After(at) }
	if tooOld() {
		proof, err = a.Proof(ctx, cert, issuer, true)
	}
	// Answers are dated in whole seconds, and by another clock.
	if tooOld() && at.Sub(proof.ThisUpdate) < maxLag {
		if err := backoff.Sleep(ctx, at.Sub(proof.ThisUpdate)+time.Second); err != nil {
			return nil, err
		}
		proof, err = a.Proof(ctx, cert, issuer, true)
	}
	return proof, err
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
	case p.NextUpdate.IsZero(): // newer ones are to be had at any time (RFC 6960, 4.2.2.1)
		return now.Add(min(defaultProofTTL, until.Sub(now))), nil
	}
	return until, nil
}

func (a *Authorities) askOCSP(ctx context.Context, address string, cert, issuer *x509.Certificate) (*Proof, error) {
	request, err := ocsp.CreateRequest(cert, issuer, nil)
	if err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		answer, err := a.client.Post(ctx, address, "application/ocsp-request", request)
		if err != nil {
			return nil, err
		}
		// A busy responder (RFC 6960, 2.3) is worth a short wait, since the CRL would go into each file.
		proof, err := FromOCSP(answer, cert, issuer)
		if !errors.Is(err, refusal(ocsp.TryLater)) || try == triesIfBusy || backoff.Sleep(ctx, busyPolicy.Delay(try)) != nil {
			return proof, err
		}
	}
}

func (a *Authorities) askCRL(ctx context.Context, address string, cert, issuer *x509.Certificate) (*Proof, error) {
	der, err := a.download(ctx, address)
	if err != nil {
		return nil, err
	}
	list, err := ParseCRL(der)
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
