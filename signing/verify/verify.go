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
	return &Verifier{signers: poolOf(roots), authorities: poolOf(slices.Concat(roots, tsaRoots))}
}

func poolOf(certs []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, cert := range certs {
		pool.AddCert(cert)
	}
	return pool
}

// Verify judges a file at the time now. The report keeps a reference to pdf.
func (v *Verifier) Verify(pdf []byte, now time.Time) Report {
	doc, fault := sealed.Read(pdf)
	if fault != nil {
		return Report{Problems: []*Problem{fault}}
	}
	r := Report{Intact: true, SealedAt: doc.Claimed, Clock: SignerClock, document: doc}
	j := newJudge(doc)

	// Each trusted timestamp proves that everything before it existed at its time, so the certificates of those are
	// judged at that time. The newest is judged now (ETSI EN 319 102-1, 5.6).
	at := now
	var firstAuthority, trusted []*x509.Certificate
	for _, stamp := range slices.Backward(doc.Timestamps) {
		verdict := j.judge(stamp.Signer, v.authorities, at)
		firstAuthority, trusted = verdict.chain, append(trusted, verdict.chain...)
		entry := Timestamp{Time: stamp.Time, Authority: verdict.party, Trusted: verdict.fault == nil}
		if entry.Trusted {
			if stamp.Time.Before(at) {
				at = stamp.Time
			}
			r.SealedAt, r.Clock = stamp.Time, TimestampClock
		} else {
			entry.Doubt = verdict.fault.Detail
		}
		r.Timestamps = slices.Insert(r.Timestamps, 0, entry)
	}

	verdict := j.judge(doc.Seal.Signer, v.signers, at)
	if err := chain.CheckSealing(doc.Seal.Signer); err != nil && verdict.fault == nil {
		verdict.fault = sealed.Faultf(unfit, "the signer's certificate is not for sealing documents: %v", err)
	}
	if fault := doc.CheckCopies(append(trusted, verdict.chain...)); fault != nil {
		if fault.Code == sealed.BadSignature {
			return Report{Problems: []*Problem{fault}}
		}
		j.faults = append(j.faults, fault)
	}
	r.Signer, r.Revocation, r.Level = verdict.party, &verdict.revocation, j.level(verdict.chain, firstAuthority)
	r.Problems = append([]*Problem{}, slices.Concat(doc.Faults, j.faults)...) // never null in JSON
	r.Whole, r.Trusted = len(r.Problems) == 0, verdict.fault == nil
	if !r.Trusted {
		r.Problems = append(r.Problems, verdict.fault)
	}
	r.Valid = r.Whole && r.Trusted
	return r
}

// level says what the file holds. Only for a trusted chain is the validation data checked for gaps: the chain of a
// stranger is not worth the work that it could be made to cause.
func (j *judge) level(signer, authority []*x509.Certificate) signing.Level {
	stamps := j.doc.Timestamps
	switch {
	case !j.doc.IsPAdES:
		return ""
	case len(stamps) == 0:
		return signing.LevelB
	case len(j.doc.Store.Certificates) == 0 || !j.documented(signer) || !j.documented(authority):
		return signing.LevelT
	case !slices.ContainsFunc(stamps[1:], func(stamp sealed.Timestamp) bool { return stamp.CoversStore }):
		return signing.LevelLT
	}
	return signing.LevelLTA
}

// documented reports whether the file has a proof for each certificate of a chain that can have one.
func (j *judge) documented(certs []*x509.Certificate) bool {
	for i := 1; i < len(certs); i++ {
		if revocation.HasSource(certs[i-1]) && len(j.proofsOf(certs[i-1], certs[i])) == 0 {
			return false
		}
	}
	return true
}
