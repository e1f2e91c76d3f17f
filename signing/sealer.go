// Package signing seals PDFs as PAdES, at levels B-B to B-LTA, and extends sealed ones.
package signing

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

var errClosed = errors.New("the sealer is closed")

// Sealer seals PDFs with one identity at a time, at one level. It is safe for concurrent use.
type Sealer struct {
	longTermUpdater
	config   Config
	level    Level
	lifetime context.Context

	reloading sync.Mutex
	filesRead atomic.Pointer[filesDigest] // as they were before the last reload, even if that failed
	signer    atomic.Pointer[signer]
	retiring  sync.WaitGroup
	closed    atomic.Bool
}

// Status is what a Sealer would seal with now.
type Status struct {
	Certificate string // its SHA-256, in hexadecimal
	Subject     string // whom it names, for people to read
	Level       Level
	Root        []byte // in DER
	NotAfter    time.Time
	Err         error // why it cannot seal now
	TSAFailures uint64
}

// Sealed is a sealed file, and what sealed it.
type Sealed struct {
	PDF         []byte
	SHA256      [sha256.Size]byte // of PDF, which sealing has all but hashed anyway
	Certificate string
	Level       Level
	Root        []byte
}

// Open loads the identity, tries the timestamp servers, and refuses whatever would keep it from sealing. A server that
// is only unavailable is logged. Until ctx ends, the Sealer watches for the revocation of its certificates.
func Open(ctx context.Context, config Config) (*Sealer, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	updater, err := newLongTermUpdater(config.TSAs, config.TSAPolicy)
	if err != nil {
		return nil, err
	}
	if err := config.createIdentity(); err != nil {
		return nil, err
	}
	s := &Sealer{longTermUpdater: updater, config: config, level: config.level(), lifetime: ctx}
	if err := s.Reload(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// probeTSA also teaches the client how much room a token needs. The server's chain may depend on the certificates
// that were given with an identity.
func (s *Sealer) probeTSA(ctx context.Context, given []*x509.Certificate) error {
	if !s.level.includes(LevelT) {
		return nil
	}
	token, err := s.tsa.Probe(ctx)
	if token != nil && s.level.includes(LevelLT) {
		err = s.checkTSA(ctx, token, given)
	}
	return err
}

// Reload reads the identity again. Seals under way finish with the old one, which also stays if the new one is unusable.
func (s *Sealer) Reload(ctx context.Context) error {
	return s.reload(ctx, func(*x509.Certificate) error { return nil })
}

// reload makes an identity under another root wait until accept returns for that root. The old one seals meanwhile,
// and stays if accept fails.
func (s *Sealer) reload(ctx context.Context, accept func(root *x509.Certificate) error) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if s.closed.Load() {
		return errClosed
	}
	s.filesRead.Store(new(s.config.digestFiles()))
	id, err := s.config.loadIdentity()
	if err != nil {
		return err
	}
	var stopped error
	present := s.signer.Load()
	if present != nil {
		stopped = present.checkUsable()
	}
	next, err := newSigner(ctx, id, s.level, s.authorities, stopped)
	if err == nil && (present == nil || s.level.includes(LevelLT)) {
		err = s.probeTSA(ctx, id.Given)
	}
	if err == nil && present != nil && !bytes.Equal(next.root(), present.root()) {
		err = accept(next.top())
	}
	if err != nil {
		id.Close()
		if present != nil {
			present.noteRevocation(err)
		}
		return err
	}
	next.watch(s.lifetime, s.authorities)
	if old := s.signer.Swap(next); old != nil {
		s.retiring.Go(old.retire)
	}
	return nil
}

// Close waits for the seals under way, and lets go of the key. A process that is about to end need not call it.
func (s *Sealer) Close() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if !s.closed.Swap(true) {
		s.signer.Load().retire()
		s.retiring.Wait()
	}
}

// Status never waits.
func (s *Sealer) Status() Status {
	by := s.signer.Load()
	return Status{
		Certificate: by.fingerprint, Level: s.level, Root: by.root(), NotAfter: by.NotAfter(),
		Err: by.checkUsable(), TSAFailures: s.tsa.Failures(), Subject: by.subject,
	}
}
