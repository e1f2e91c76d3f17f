package verify

import (
	"crypto/x509"
	"errors"
	"time"

	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/revocation"
	"vidimus/signing/internal/sealed"
)

// chainValidator validates the certificates of one file.
type chainValidator struct {
	doc      *sealed.Document
	issuers  chain.Issuers
	proofs   map[string][]*revocation.Proof
	problems []*Problem // of the validation data
}

type chainResult struct {
	party      *Party
	chain      []*x509.Certificate
	revocation Revocation
	problem    *Problem // nil if the certificate is trusted
}

func newChainValidator(doc *sealed.Document) *chainValidator {
	return &chainValidator{doc: doc, issuers: chain.NewIssuers(doc.Certificates()), proofs: map[string][]*revocation.Proof{}}
}

// validate says whether a certificate could be relied on at a time.
func (c *chainValidator) validate(cert *x509.Certificate, roots *x509.CertPool, at time.Time) chainResult {
	result := chainResult{party: partyOf(cert), revocation: Revocation{Status: Unknown}}
	certs, err := c.issuers.Verify(cert, roots, at)
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		result.problem = sealed.Problemf(expired, "the certificate %q is valid only from %s to %s, and no trusted timestamp places its use in that time",
			chain.Name(invalid.Cert), invalid.Cert.NotBefore.Format(time.DateOnly), invalid.Cert.NotAfter.Format(time.DateOnly))
	} else if errors.As(err, &x509.UnknownAuthorityError{}) {
		result.problem = sealed.Problemf(untrusted, "the certificate %q was issued by %q, which leads to no root that you trust", result.party.Name, result.party.Issuer)
	} else if err != nil {
		result.problem = sealed.Problemf(untrusted, "the certificate %q is not trusted: %v", result.party.Name, err)
	}
	if result.problem != nil {
		return result
	}
	result.chain = certs
	result.party.Root = chain.Name(result.chain[len(result.chain)-1])
	result.revocation, result.problem = c.revocationOf(result.chain, at)
	return result
}

func (c *chainValidator) revocationOf(certs []*x509.Certificate, at time.Time) (Revocation, *Problem) {
	sum, later := Revocation{Status: Unpublished}, time.Time{}
	for i, issuer := range certs[1:] {
		cert := certs[i]
		var goodAt time.Time
		for _, proof := range c.proofsOf(cert, issuer) {
			switch {
			case proof.Revoked && !proof.RevokedAt.After(at):
				err := &revocation.RevokedError{Cert: cert, At: proof.RevokedAt}
				return Revocation{Status: Revoked, At: proof.RevokedAt}, sealed.Problemf(revoked, "%v, and no trusted timestamp places its use before then", err)
			case proof.Revoked:
				later = proof.RevokedAt
			case appliesAt(proof, cert, at) && proof.ThisUpdate.After(goodAt):
				goodAt = proof.ThisUpdate
			}
		}
		// A chain is as good as its least known link.
		switch {
		case goodAt.IsZero() && revocation.HasSource(cert):
			sum = Revocation{Status: Unknown}
		case !goodAt.IsZero() && (sum.Status == Unpublished || sum.Status == Good && goodAt.Before(sum.At)):
			sum = Revocation{Status: Good, At: goodAt}
		}
	}
	if !later.IsZero() {
		sum = Revocation{Status: RevokedLater, At: later}
	}
	return sum, nil
}

// appliesAt reports whether a proof was current at a time, or was made later but before authorities forget the certificate.
func appliesAt(proof *revocation.Proof, cert *x509.Certificate, at time.Time) bool {
	return !at.After(proof.CurrentUntil()) && !proof.ThisUpdate.After(cert.NotAfter)
}

func (c *chainValidator) proofsOf(cert, issuer *x509.Certificate) []*revocation.Proof {
	key := string(cert.Raw) + string(issuer.Raw)
	proofs, known := c.proofs[key]
	if !known {
		var problem *Problem
		if proofs, problem = c.doc.Store.Proofs(cert, issuer); problem != nil && len(c.problems) == 0 {
			c.problems = append(c.problems, problem)
		}
		c.proofs[key] = proofs
	}
	return proofs
}
