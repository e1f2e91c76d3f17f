package signing

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"vidimus/signing/internal/revocation"
)

// The authorities are asked again when their last answer runs out, but within these bounds.
const (
	minRecheck    = time.Second
	maxRecheck    = 5 * time.Minute
	outageRecheck = 20 * time.Second
)

// checkRevocation asks the authorities afresh. One that does not answer changes nothing: its outage is not ours.
func (s *signer) checkRevocation(ctx context.Context, authorities *revocation.Authorities) {
	s.recheckAt = s.NotAfter()
	recheckBy := func(at time.Time) {
		if at.Before(s.recheckAt) {
			s.recheckAt = at
		}
	}
	answered := true
	for i, issuer := range s.Chain[1:] {
		cert := s.Chain[i]
		if !revocation.HasSource(cert) || revocation.CheckSources(cert) != nil {
			continue
		}
		recheckBy(time.Now().Add(maxRecheck))
		proof, err := authorities.Proof(ctx, cert, issuer, true)
		switch unverified, revoked := errors.AsType[*revocation.RevokedError](err); {
		case revoked:
			recheckBy(time.Now().Add(outageRecheck))
			s.revoked.Store(unverified)
			return
		case err != nil:
			recheckBy(time.Now().Add(outageRecheck))
			if answered = false; ctx.Err() == nil {
				slog.Warn("could not learn whether the signing certificate is revoked", "error", err)
			}
		case proof.Revoked:
			s.revoked.Store(&revocation.RevokedError{Cert: cert, At: proof.RevokedAt, AsOf: proof.ThisUpdate})
			return
		default:
			answered = answered && !s.revoked.Load().Supersedes(cert, proof)
			recheckBy(proof.CurrentUntil())
		}
	}
	if answered { // a certificate on hold may be released
		s.revoked.Store(nil)
	}
}

// watch looks out for revocation, and logs why sealing has stopped, until ctx ends or the signer expires or is retired.
func (s *signer) watch(ctx context.Context, authorities *revocation.Authorities) {
	ctx, s.stopWatching = context.WithCancel(ctx)
	go func() {
		for expired := false; !expired; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(time.Until(s.recheckAt), minRecheck)):
			}
			if expired = time.Now().After(s.NotAfter()); !expired {
				s.checkRevocation(ctx, authorities)
			}
			if err := s.checkUsable(); err != nil && s.lockedOut.Load() == nil {
				slog.Error("sealing has stopped: replace the certificate", "error", err)
			}
		}
	}()
}
