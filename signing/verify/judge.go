package verify

import (
	"crypto/x509"
	"errors"
	"time"

	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/revocation"
	"vidimus/signing/internal/sealed"
)

// judge weighs the certificates of one file.
type judge struct {
	doc    *sealed.Document
	pool   *x509.CertPool
	proofs map[string][]*revocation.Proof
	faults []*Problem // of the validation data
}

type verdict struct {
	party      *Party
	chain      []*x509.Certificate
	revocation Revocation
	fault      *Problem // nil if the certificate is trusted
}

func newJudge(doc *sealed.Document) *judge {
	return &judge{doc: doc, pool: poolOf(doc.Certificates()), proofs: map[string][]*revocation.Proof{}}
}

// judge says whether a certificate could be relied on at a time.
func (j *judge) judge(cert *x509.Certificate, roots *x509.CertPool, at time.Time) verdict {
	v := verdict{party: partyOf(cert), revocation: Revocation{Status: Unknown}}
	options := x509.VerifyOptions{Roots: roots, Intermediates: j.pool, CurrentTime: at, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}
	chains, err := cert.Verify(options)
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		v.fault = sealed.Faultf(expired, "the certificate %q is valid only from %s to %s, and no trusted timestamp places its use in that time",
			chain.Name(invalid.Cert), invalid.Cert.NotBefore.Format(time.DateOnly), invalid.Cert.NotAfter.Format(time.DateOnly))
	} else if errors.As(err, &x509.UnknownAuthorityError{}) {
		v.fault = sealed.Faultf(untrusted, "the certificate %q was issued by %q, which leads to no root that you trust", v.party.Name, v.party.Issuer)
	} else if err != nil {
		v.fault = sealed.Faultf(untrusted, "the certificate %q is not trusted: %v", v.party.Name, err)
	}
	if v.fault != nil {
		return v
	}
	v.chain = chains[0]
	v.party.Root = chain.Name(v.chain[len(v.chain)-1])
	v.revocation, v.fault = j.revocationOf(v.chain, at)
	return v
}

func (j *judge) revocationOf(certs []*x509.Certificate, at time.Time) (Revocation, *Problem) {
	sum, later := Revocation{Status: Unpublished}, time.Time{}
	for i, issuer := range certs[1:] {
		cert := certs[i]
		var goodAt time.Time
		for _, proof := range j.proofsOf(cert, issuer) {
			switch {
			case proof.Revoked && !proof.RevokedAt.After(at):
				err := &revocation.RevokedError{Cert: cert, At: proof.RevokedAt}
				return Revocation{Status: Revoked, At: proof.RevokedAt}, sealed.Faultf(revoked, "%v, and no trusted timestamp places its use before then", err)
			case proof.Revoked:
				later = proof.RevokedAt
			case speaksFor(proof, cert, at) && proof.ThisUpdate.After(goodAt):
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

// speaksFor reports whether a proof was current at a time, or was made later but before authorities forget the certificate.
func speaksFor(proof *revocation.Proof, cert *x509.Certificate, at time.Time) bool {
	return !at.After(proof.CurrentUntil()) && !proof.ThisUpdate.After(cert.NotAfter)
}

func (j *judge) proofsOf(cert, issuer *x509.Certificate) []*revocation.Proof {
	key := string(cert.Raw) + string(issuer.Raw)
	proofs, known := j.proofs[key]
	if !known {
		var fault *Problem
		if proofs, fault = j.doc.Store.Proofs(cert, issuer); fault != nil && len(j.faults) == 0 {
			j.faults = append(j.faults, fault)
		}
		j.proofs[key] = proofs
	}
	return proofs
}
