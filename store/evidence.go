package store

import (
	"context"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"time"
)

// Status is where a call or a piece of evidence stands.
type Status string

// Only evidence is ever Erased, and only a call Unfit: it cannot run again, and its key takes another body as new.
const (
	Pending   Status = "pending"
	Completed Status = "completed"
	Failed    Status = "failed"
	Erased    Status = "erased"
	Unfit     Status = "unfit"
)

var (
	// ErrPending means that the evidence is still being made.
	ErrPending = errors.New("the evidence is still pending")
	// ErrErased means that the evidence has been erased.
	ErrErased = errors.New("the evidence has been erased")
)

// Evidence is one document's result.
type Evidence struct {
	ID, ClientID, Reference string
	Status                  Status
	CreatedAt               time.Time // of acceptance
	Seal                              // zero until completed

	DoesNotFit bool   // it failed since its PDF, or another of its call, was too large
	Cause      string // what was too large, if it was its own PDF
}

// NewEvidence returns evidence as it stands at acceptance.
func NewEvidence(id, clientID, reference string) Evidence {
	created, _ := idTime(id)
	return Evidence{ID: id, ClientID: clientID, Reference: reference, Status: Pending, CreatedAt: created}
}

// Seal describes a PDF. Erasure keeps all of it but the warnings.
type Seal struct {
	SHA256   []byte
	Size     int64
	Pages    int
	SignedAt time.Time
	Level    string
	Warnings []string
}

const selectEvidence = `
	SELECT e.id, e.client_id, s.reference, e.status, e.sha256, e.size, e.pages, e.signed_at, e.level, p.warnings,
		e.does_not_fit, e.cause
	FROM evidence e LEFT JOIN submissions s ON s.evidence_id = e.id LEFT JOIN pdfs p ON p.evidence_id = e.id `

func (e *Evidence) scan(row *sql.Rows) error {
	var reference, warnings []byte
	err := row.Scan(&e.ID, &e.ClientID, &reference, &e.Status, &e.SHA256, &e.Size, &e.Pages, (*moment)(&e.SignedAt), &e.Level, &warnings,
		&e.DoesNotFit, &e.Cause)
	if err != nil {
		return err
	}
	e.Reference = string(reference)
	e.CreatedAt, _ = idTime(e.ID)
	if len(warnings) == 0 {
		return nil
	}
	return json.Unmarshal(warnings, &e.Warnings)
}

// Evidence returns a client's evidence, or ErrNotFound.
func (s *Store) Evidence(ctx context.Context, clientID, id string) (Evidence, error) {
	evidence, err := s.EvidenceByID(ctx, id)
	if err == nil && evidence.ClientID != clientID {
		return Evidence{}, ErrNotFound
	}
	return evidence, err
}

// EvidenceByID returns any client's evidence, or ErrNotFound. It is for the public page.
func (s *Store) EvidenceByID(ctx context.Context, id string) (evidence Evidence, err error) {
	if !isID(id) {
		return evidence, ErrNotFound
	}
	err = queryOne(ctx, s.db.reader(), evidence.scan, selectEvidence+`WHERE e.id = $1`, id)
	return evidence, err
}

// EvidenceByDigest returns the evidence whose PDF has that SHA-256, or ErrNotFound. It is for the public page.
func (s *Store) EvidenceByDigest(ctx context.Context, sha256 []byte) (evidence Evidence, err error) {
	err = queryOne(ctx, s.db.reader(), evidence.scan, selectEvidence+`WHERE e.sha256 = $1`, sha256)
	return evidence, err
}

// CacheEntry is the latest completed evidence of some document.
type CacheEntry struct {
	ID               string
	RenderConfigHash []byte
	CompletedAt      time.Time
}

// Cached finds a client's latest completed evidence of the document with that fingerprint, or returns ErrNotFound.
func (s *Store) Cached(ctx context.Context, clientID string, fingerprint [32]byte) (entry CacheEntry, err error) {
	err = queryOne(ctx, s.db.reader(), func(row *sql.Rows) error {
		return row.Scan(&entry.ID, &entry.RenderConfigHash, (*moment)(&entry.CompletedAt))
	}, `SELECT id, edition, completed_at FROM evidence
		WHERE client_id = $1 AND fingerprint = $2 AND status = 'completed' ORDER BY id DESC LIMIT 1`, clientID, fingerprint[:])
	return entry, err
}
