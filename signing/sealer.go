// Package signing seals PDFs as PAdES.
package signing

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"vidimus/signing/identity"
	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/pdffile"
)

// Sealer seals PDFs with one identity at a time, at one level. It is safe for concurrent use.
type Sealer struct {
	config Config
	level  Level
	signer atomic.Pointer[signer]
}

// signer is an identity made ready for sealing.
type signer struct {
	*identity.Identity
	model       *cms.Container
	fingerprint string
}

func (s *signer) root() []byte { return s.Chain[len(s.Chain)-1].Raw }

// Status is what a Sealer would seal with now.
type Status struct {
	Certificate string // its SHA-256, in hexadecimal
	Level       Level
	Root        []byte // in DER
	NotAfter    time.Time
	Err         error // why it cannot seal now
	TSAFailures uint64
}

// Sealed is a sealed file, and what sealed it.
type Sealed struct {
	PDF         []byte
	Certificate string
	Level       Level
	Root        []byte
}

// Open loads the identity, and refuses whatever would keep it from sealing.
func Open(ctx context.Context, config Config) (*Sealer, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if config.level() != LevelB {
		return nil, errors.New("only B-B is available")
	}
	if err := config.createIdentity(); err != nil {
		return nil, err
	}
	s := &Sealer{config: config, level: config.level()}
	if err := s.Reload(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Reload reads the identity again. Seals under way finish with the old one, which also stays if the new one is unfit.
func (s *Sealer) Reload(ctx context.Context) error {
	id, err := s.config.loadIdentity()
	if err != nil {
		return err
	}
	if err := id.CheckTime(time.Now()); err != nil {
		return err
	}
	model, err := modelContainer(id)
	if err != nil {
		return fmt.Errorf("a trial signature failed: %w", err)
	}
	s.signer.Store(&signer{Identity: id, model: model, fingerprint: id.Fingerprint()})
	return nil
}

// Status never waits.
func (s *Sealer) Status() Status {
	by := s.signer.Load()
	return Status{Certificate: by.fingerprint, Level: s.level, Root: by.root(), NotAfter: by.NotAfter(), Err: by.CheckTime(time.Now())}
}

// Seal certifies an unsigned PDF, claiming at as the time. It appends to pdf, in place if that has the capacity.
func (s *Sealer) Seal(ctx context.Context, pdf []byte, at time.Time) (Sealed, error) {
	by := s.signer.Load()
	if err := by.CheckTime(time.Now()); err != nil {
		return Sealed{}, err
	}
	file, err := pdffile.Open(pdf)
	if err != nil {
		return Sealed{}, err
	}
	unsigned, err := appendCertification(file, by.Identity, by.model.MaxSize(0), at)
	if err != nil {
		return Sealed{}, err
	}
	signed, err := by.model.Refill(by.Key, unsigned.digest(by.model.Hash))
	if err != nil {
		return Sealed{}, err
	}
	pdf, err = unsigned.fill(signed.Encode(nil))
	return Sealed{PDF: pdf, Certificate: by.fingerprint, Level: s.level, Root: by.root()}, err
}
