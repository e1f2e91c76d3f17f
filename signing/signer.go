package signing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	lockedOut   atomic.Pointer[error] // why the key's token will not log this process in again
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
	if err := id.CheckTime(time.Now()); err != nil {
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

func (s *signer) root() []byte { return s.Chain[len(s.Chain)-1].Raw }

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

// noteLockout stops the signer if err says that its token wants a person's help.
func (s *signer) noteLockout(err error) {
	if errors.Is(err, identity.ErrPIN) && s.lockedOut.CompareAndSwap(nil, new(err)) {
		slog.Error("sealing has stopped: put the PIN right, and send SIGHUP", "error", err)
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
