package signing

import (
	"context"
	"crypto"
	"crypto/sha256"
	"fmt"
	"time"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/sealed"
	"vidimus/signing/internal/tsa"
)

type (
	// Provenance is what the service itself states about a file, in the seal's own dictionary.
	Provenance = sealed.Provenance
	// PageRange is pages in a row, counted from 1.
	PageRange = sealed.PageRange
)

// Seal is SealEvidence with no provenance: the signature alone.
func (s *Sealer) Seal(ctx context.Context, pdf []byte, at time.Time) (Sealed, error) {
	return s.SealEvidence(ctx, pdf, at, nil)
}

// SealEvidence certifies an unsigned PDF at the Sealer's level or not at all, claiming at as the time.
// It appends to pdf, in place if that has the capacity.
func (s *Sealer) SealEvidence(ctx context.Context, pdf []byte, at time.Time, provenance *Provenance) (Sealed, error) {
	by := s.signer.Load()
	for !by.inUse.TryRLock() { // it was retired this instant
		if s.closed.Load() {
			return Sealed{}, errClosed
		}
		by = s.signer.Load()
	}
	defer by.inUse.RUnlock()
	if err := by.checkUsable(); err != nil {
		return Sealed{}, err
	}
	var digests cms.Digests
	pdf, err := s.seal(ctx, by, pdf, &digests, at, provenance)
	if err != nil {
		by.noteRevocation(err)
		by.noteKeyFailure(s.lifetime, err)
		return Sealed{}, err
	}
	digest := [sha256.Size]byte(digests.Sum(crypto.SHA256, pdf))
	return Sealed{PDF: pdf, SHA256: digest, Certificate: by.fingerprint, Level: s.level, Root: by.root()}, nil
}

func (s *Sealer) seal(ctx context.Context, by *signer, pdf []byte, digests *cms.Digests, at time.Time, provenance *Provenance) ([]byte, error) {
	var data validationData
	// This comes first so that an authority's outage costs no timestamps, which may be paid for.
	if s.level.includes(LevelLT) {
		if err := data.gather(ctx, s.authorities, by.Chain[0], by.Chain); err != nil {
			return nil, err
		}
		if data.revoked != nil {
			return nil, data.revoked
		}
	}
	var token *cms.Token
	certify := func() ([]byte, error) {
		if *digests = (cms.Digests{}); provenance != nil && provenance.PrefixHash != nil {
			*digests = cms.Resume(provenance.PrefixHash, provenance.PrefixSize)
		}
		signed, err := retryIfNoRoom(func() (signed []byte, err error) {
			signed, token, err = s.certify(ctx, by, pdf, digests, at, provenance)
			return signed, err
		})
		if err != nil || !s.level.includes(LevelLT) {
			return signed, err
		}
		return signed, s.gatherFor(ctx, &data, token, by.Given)
	}
	signed, err := certify()
	// A timestamp server's proofs can be fetched only once its token names it, and pyHanko refuses a proof that is
	// younger than the token. They are cached now, so a second token comes after them.
	if err == nil && token != nil && data.newest.After(token.Time) && data.newest.Before(time.Now()) {
		signed, err = certify()
	}
	if err != nil || !s.level.includes(LevelLT) {
		return signed, err
	}
	if signed, err = data.appendTo(signed); err != nil || !s.level.includes(LevelLTA) {
		return signed, err
	}
	signed, _, err = s.stampDocument(ctx, signed, digests, token.Signer, by.Given)
	return signed, err
}

// certify appends the signature, with its timestamp from B-T on.
func (s *Sealer) certify(ctx context.Context, by *signer, pdf []byte, digests *cms.Digests, at time.Time, provenance *Provenance) ([]byte, *cms.Token, error) {
	file, err := pdffile.Open(pdf)
	if err != nil {
		return nil, nil, fmt.Errorf("the file cannot be sealed: %w", err)
	}
	stamped, tokenRoom := s.level.includes(LevelT), 0
	if stamped {
		tokenRoom = s.tsa.Room()
	}
	unsigned, err := by.model.certify(file, at, provenance, by.model.container.MaxSize(tokenRoom))
	if err != nil {
		return nil, nil, err
	}
	hash := by.model.container.Hash
	container, err := by.model.container.Resign(by.KeyWithin(ctx), unsigned.digest(digests, hash))
	if err != nil {
		return nil, nil, fmt.Errorf("the key did not sign: %w", err)
	}
	if !stamped {
		pdf, err = unsigned.fill(container.Encode(nil))
		return pdf, nil, err
	}
	var vet tsa.Vet
	if s.level.includes(LevelLT) {
		vet = s.requireValidationData(ctx, by.Given)
	}
	token, err := s.tsa.Stamp(ctx, hash, cms.Sum(hash, container.Signature), vet)
	if err != nil {
		return nil, nil, err
	}
	// The timestamp is the time by which verifiers will judge the chain.
	if err := by.CheckTime(token.Time); err != nil {
		return nil, nil, err
	}
	pdf, err = unsigned.fill(container.Encode(token.Raw))
	return pdf, token, err
}
