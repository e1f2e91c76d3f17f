package signing

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"vidimus/internal/backoff"
	"vidimus/signing/identity"
	"vidimus/signing/internal/revocation"
)

// signer is an identity in service.
type signer struct {
	*identity.Identity
	model       *sealModel
	fingerprint string
	subject     string
	revoked     atomic.Pointer[revocation.RevokedError]
	lockedOut   atomic.Pointer[error] // why the key will not sign
	recheckAt   time.Time             // when to ask about revocation again; only the watcher uses it

	inUse        sync.RWMutex // held for reading by each seal, and for good once the signer is retired
	stopWatching context.CancelFunc
}

// newSigner makes every check that can be made before the first seal. What stopped the signer before it, if anything
// did, stands until an authority says otherwise.
func newSigner(ctx context.Context, id *identity.Identity, level Level, authorities *revocation.Authorities, stopped error) (*signer, error) {
	if chain, err := authorities.Chain(ctx, id.Chain[0], id.Given); err == nil {
		id.Chain = chain
	} else if level.includes(LevelLT) {
		return nil, fmt.Errorf("%s needs the whole chain: %w", level, err)
	} else {
		slog.Warn("the signing certificate's chain is incomplete, so verifiers will need the rest", "error", err)
	}
	if err := checkVerifiable(id, level); err != nil {
		return nil, err
	}
	model, err := newSealModel(id, level)
	if err != nil {
		return nil, fmt.Errorf("a trial signature failed: %w", err)
	}
	s := &signer{Identity: id, model: model, fingerprint: id.Fingerprint(), subject: subjectOf(id.Chain[0]), stopWatching: func() {}}
	s.noteRevocation(stopped)
	s.checkRevocation(ctx, authorities)
	return s, errors.Join(ctx.Err(), s.checkUsable())
}

// top returns the root or, of an incomplete chain, the last certificate.
func (s *signer) top() *x509.Certificate { return s.Chain[len(s.Chain)-1] }

func (s *signer) root() []byte { return s.top().Raw }

// checkUsable returns why the signer may not seal now.
func (s *signer) checkUsable() error {
	if revoked := s.revoked.Load(); revoked != nil {
		return revoked
	}
	if lockedOut := s.lockedOut.Load(); lockedOut != nil {
		return *lockedOut
	}
	return s.CheckTime(time.Now())
}

// noteKeyFailure stops the signer if err says that its key wants a person's help.
func (s *signer) noteKeyFailure(lifetime context.Context, err error) {
	switch {
	case errors.Is(err, identity.ErrLogin) && s.lockedOut.CompareAndSwap(nil, new(err)):
		slog.Error("sealing has stopped: correct the PIN's file, or put the token right and send SIGHUP", "error", err)
	case errors.Is(err, identity.ErrKeyUnusable) && s.lockedOut.CompareAndSwap(nil, new(err)):
		slog.Error("sealing has stopped until the key works again", "error", err)
		go s.awaitKey(lifetime)
	}
}

var keyTrials = backoff.Policy{First: 250 * time.Millisecond, Max: 10 * time.Second}

// awaitKey lets the signer seal again once its key signs rightly. It gives up when the signer is retired, and when a
// login to its token fails.
func (s *signer) awaitKey(ctx context.Context) {
	for failures := 1; backoff.Sleep(ctx, keyTrials.Delay(failures)) == nil && s.inUse.TryRLock(); failures++ {
		err := identity.TryKey(s.KeyWithin(ctx))
		s.inUse.RUnlock()
		switch {
		case err == nil:
			s.lockedOut.Store(nil)
			slog.Info("the key works again")
			return
		case errors.Is(err, identity.ErrLogin):
			s.lockedOut.Store(&err)
			slog.Error("sealing stays stopped: put the token right, and send SIGHUP", "error", err)
			return
		}
	}
}

// noteRevocation stops the signer if err tells of the revocation of one of its certificates.
func (s *signer) noteRevocation(err error) {
	if revoked, ok := errors.AsType[*revocation.RevokedError](err); ok && slices.ContainsFunc(s.Chain, revoked.Cert.Equal) {
		s.revoked.Store(revoked)
	}
}

// retire waits for the seals under way, and lets go of the key.
func (s *signer) retire() {
	s.stopWatching()
	s.inUse.Lock()
	s.Close()
}
