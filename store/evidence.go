package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"time"

	"vidimus/ledger"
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

// ErrPending means that the evidence is still being made.
const ErrPending = conflict("the evidence is still pending")

// ErrErased means that the evidence has been erased.
var ErrErased = errors.New("the evidence has been erased")

// Evidence is one document's result.
type Evidence struct {
	ID, ClientID, Reference string
	Status                  Status
	CreatedAt               time.Time // of acceptance
	Seal                              // zero until completed
	Labels
	Retention

	HeldAt     time.Time // zero unless it is held
	HoldReason string
	ErasedAt   time.Time // zero for what an earlier format erased

	DoesNotFit bool   // it failed since its PDF, or another of its call, was too large
	Cause      string // what was too large, if it was its own PDF
}

// Evidence returns the submission's evidence as it stands at acceptance.
func (s *Submission) Evidence(clientID string) Evidence {
	created, _ := idTime(s.ID)
	return Evidence{
		ID: s.ID, ClientID: clientID, Reference: s.Reference, Status: Pending, CreatedAt: created, Labels: s.Labels, Retention: s.Retention,
	}
}

// Held reports whether the evidence is under a legal hold.
func (e *Evidence) Held() bool { return !e.HeldAt.IsZero() }

// Seal describes a PDF. Erasure keeps all of it but the warnings.
type Seal struct {
	SHA256   []byte
	Size     int64
	Pages    int
	SignedAt time.Time
	Level    string
	Warnings []string

	Sealer         string // the subject of the certificate; empty, with SubmittedPages, from an earlier format
	SubmittedPages string // those that came from submitted PDFs, such as "1-3, 7"

	Number int64 // in the client's ledger
	Chain  ledger.Chain
}

const selectEvidence = `
	SELECT e.id, e.client_id, s.reference, e.status, e.sha256, e.size, e.pages, e.signed_at, e.level, p.warnings,
		e.does_not_fit, e.cause, s.labels, e.keep_until, e.erase_after, e.erased_at, e.sealer, e.submitted_pages, e.number, e.chain,
		e.held_at, CASE WHEN e.held_at > 0 THEN (SELECT reason FROM hold_reasons WHERE evidence_id = e.id AND reason IS NOT NULL) END
	FROM evidence e LEFT JOIN submissions s ON s.evidence_id = e.id LEFT JOIN pdfs p ON p.evidence_id = e.id `

func (e *Evidence) scan(row *sql.Rows) error {
	var reference, warnings, labels, holdReason []byte
	err := row.Scan(&e.ID, &e.ClientID, &reference, &e.Status, &e.SHA256, &e.Size, &e.Pages, (*moment)(&e.SignedAt), &e.Level, &warnings,
		&e.DoesNotFit, &e.Cause, &labels, (*moment)(&e.KeepUntil), (*moment)(&e.EraseAfter), (*moment)(&e.ErasedAt), &e.Sealer, &e.SubmittedPages,
		&e.Number, (*storedChain)(&e.Chain), (*moment)(&e.HeldAt), &holdReason)
	if err := cmp.Or(err, e.decode(labels)); err != nil {
		return err
	}
	e.Reference, e.HoldReason = string(reference), string(holdReason)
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
	// Erasure removes the fingerprint, so the digest tells what is completed. The status would lead SQLite to the wrong index.
	err = queryOne(ctx, s.db.reader(), func(row *sql.Rows) error {
		return row.Scan(&entry.ID, &entry.RenderConfigHash, (*moment)(&entry.CompletedAt))
	}, `SELECT id, edition, completed_at FROM evidence
		WHERE client_id = $1 AND fingerprint = $2 AND sha256 IS NOT NULL ORDER BY id DESC LIMIT 1`, clientID, fingerprint[:])
	return entry, err
}
