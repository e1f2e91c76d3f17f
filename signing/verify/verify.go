// Package verify checks a sealed PDF with nothing but the file and the roots that the caller trusts.
package verify

import (
	"crypto/x509"
	"slices"
	"time"

	"vidimus/signing"
	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/revocation"
	"vidimus/signing/internal/sealed"
)

// Verifier is safe for concurrent use.
type Verifier struct {
	signers, authorities *x509.CertPool
}

// New returns a Verifier that trusts roots for seals and timestamps, and tsaRoots for timestamps alone.
// The system's roots are never used: anyone can buy a certificate under them, and seal a forgery with it.
func New(roots, tsaRoots []*x509.Certificate) *Verifier {
	return &Verifier{signers: chain.NewPool(roots), authorities: chain.NewPool(slices.Concat(roots, tsaRoots))}
}

// Verify checks a file at the time now. The report keeps a reference to pdf.
func (v *Verifier) Verify(pdf []byte, now time.Time) Report {
	doc, problem := sealed.Read(pdf)
	if problem != nil {
		return Report{Problems: []*Problem{problem}}
	}
	r := Report{Intact: true, SealedAt: doc.Claimed, Clock: SignerClock, Provenance: provenanceOf(doc.Provenance), document: doc}
	chains := newChainValidator(doc)

	// Each trusted timestamp proves that everything before it existed at its time, so the certificates of those are
	// validated at that time. The newest is validated now (ETSI EN 319 102-1, 5.6).
	at := now
	var firstAuthority, trusted []*x509.Certificate
	for _, stamp := range slices.Backward(doc.Timestamps) {
		result := chains.validate(stamp.Signer, v.authorities, at)
		firstAuthority, trusted = result.chain, append(trusted, result.chain...)
		entry := Timestamp{Time: stamp.Time, Authority: result.party, Trusted: result.problem == nil}
		if entry.Trusted {
			if stamp.Time.Before(at) {
				at = stamp.Time
			}
			r.SealedAt, r.Clock = stamp.Time, TimestampClock
		} else {
			entry.Doubt = result.problem.Detail
		}
		r.Timestamps = slices.Insert(r.Timestamps, 0, entry)
	}

	result := chains.validate(doc.Seal.Signer, v.signers, at)
	if err := chain.CheckSealing(doc.Seal.Signer); err != nil && result.problem == nil {
		result.problem = sealed.Problemf(unfitCertificate, "the signer's certificate is not for sealing documents: %v", err)
	}
	if problem := doc.CheckCopies(append(trusted, result.chain...)); problem != nil {
		if problem.Code == sealed.BadSignature {
			return Report{Problems: []*Problem{problem}}
		}
		chains.problems = append(chains.problems, problem)
	}
	r.Signer, r.Revocation, r.Level = result.party, &result.revocation, chains.level(result.chain, firstAuthority)
	r.Problems = append([]*Problem{}, slices.Concat(doc.Problems, chains.problems)...) // never null in JSON
	r.Whole, r.Trusted = len(r.Problems) == 0, result.problem == nil
	if !r.Trusted {
		r.Problems = append(r.Problems, result.problem)
	}
	r.Valid = r.Whole && r.Trusted
	return r
}

// level says what the file holds. Only for a trusted chain is the validation data checked for gaps: the chain of a
// stranger is not worth the work that it could be made to cause.
func (c *chainValidator) level(signer, authority []*x509.Certificate) signing.Level {
	stamps := c.doc.Timestamps
	switch {
	case !c.doc.IsPAdES:
		return ""
	case len(stamps) == 0:
		return signing.LevelB
	case len(c.doc.Store.Certificates) == 0 || !c.hasProofs(signer) || !c.hasProofs(authority):
		return signing.LevelT
	case !slices.ContainsFunc(stamps[1:], func(stamp sealed.Timestamp) bool { return stamp.CoversStore }):
		return signing.LevelLT
	}
	return signing.LevelLTA
}

// hasProofs reports whether the file has a proof for each certificate of a chain that can have one.
func (c *chainValidator) hasProofs(certs []*x509.Certificate) bool {
	for i := 1; i < len(certs); i++ {
		if revocation.HasSource(certs[i-1]) && len(c.proofsOf(certs[i-1], certs[i])) == 0 {
			return false
		}
	}
	return true
}
