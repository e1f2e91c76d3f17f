package store

import (
	"context"
	"errors"
)

// Erase removes the PDF, the facts and the reference for good; the digest and the charge stay.
// Erasing twice is harmless. It returns ErrNotFound or ErrPending.
func (s *Store) Erase(ctx context.Context, clientID, id string) error {
	evidence, err := s.Evidence(ctx, clientID, id)
	if err != nil {
		return err
	}
	// Once this is recorded the sweep finishes it, whatever becomes of this process.
	err = s.db.writeFor(ctx, erasureOf(clientID, evidence.Size), func(tx session) error { return recordErasure(ctx, tx, id) })
	if err != nil {
		return err
	}
	return errors.Join(s.purge(ctx, id), s.db.scrub(ctx, true))
}

func recordErasure(ctx context.Context, tx session, id string) error {
	erased, err := tx.exec(ctx, `UPDATE evidence SET status = 'erased' WHERE id = $1 AND status <> 'pending'`, id)
	if err != nil {
		return err
	}
	if erased == 0 {
		return ErrPending
	}
	return removeFacts(ctx, tx, id)
}

// erasureOf weighs the removal of files of that size. Overwriting rows is as much work as storing them.
func erasureOf(clientID string, bytes int64) clientWrite {
	return clientWrite{flow: flow{erasing, clientID}, bytes: min(bytes, maxInlineBytes)}
}

// removeFacts empties all that holds a user's facts, or was computed from them, and dooms the objects of every attempt.
// The caller then purges and scrubs.
func removeFacts(ctx context.Context, tx session, id string) error {
	for _, query := range []string{
		`UPDATE evidence SET reference_digest = NULL, fingerprint = NULL, edition = NULL WHERE id = $1`,
		`UPDATE submissions SET reference = NULL, document = NULL WHERE evidence_id = $1`,
		`UPDATE pdfs SET warnings = NULL, content = NULL WHERE evidence_id = $1`,
		`UPDATE objects SET state = 'doomed' WHERE evidence_id = $1`,
	} {
		if _, err := tx.exec(ctx, query, id); err != nil {
			return err
		}
	}
	return nil
}
