package store

import (
	"context"
	"time"
)

// AddLink returns a secret that leads to a piece of evidence until it expires or its grant ends. Only its digest is kept.
func (s *Store) AddLink(ctx context.Context, grant Grant, evidenceID string, expiresAt time.Time) (string, error) {
	secret := newSecret("vl_")
	_, err := s.writeOne(ctx, `INSERT INTO links (digest, evidence_id, credential_id, epoch, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		digest(secret), evidenceID, grant.CredentialID, grant.epoch, expiresAt.UnixMicro())
	return secret, err
}

// EvidenceByLink returns the evidence of a live link, or ErrNotFound.
func (s *Store) EvidenceByLink(ctx context.Context, secret string, now time.Time) (evidence Evidence, err error) {
	err = queryOne(ctx, s.db.reader(), evidence.scan, selectEvidence+`WHERE e.id = (
		SELECT l.evidence_id FROM links l JOIN credentials k ON k.id = l.credential_id AND k.epoch = l.epoch
		WHERE l.digest = $1 AND l.expires_at > $2)`, digest(secret), now.UnixMicro())
	return evidence, err
}
