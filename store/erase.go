package store

import "context"

// Erase removes the PDF, the facts and the reference for good; the digest and the charge stay.
// Erasing twice is harmless. It returns ErrNotFound or ErrPending.
func (s *Store) Erase(ctx context.Context, clientID, id string) error {
	evidence, err := s.Evidence(ctx, clientID, id)
	if err != nil {
		return err
	}
	// Overwriting a PDF is as much work as storing it.
	err = s.db.writeFor(ctx, clientWrite{flow{erasing, clientID}, evidence.Size}, func(tx session) error {
		erased, err := tx.exec(ctx, `UPDATE evidence SET status = 'erased' WHERE id = $1 AND status <> 'pending'`, id)
		if err != nil {
			return err
		}
		if erased == 0 {
			return ErrPending
		}
		return removeFacts(ctx, tx, id)
	})
	if err != nil {
		return err
	}
	return s.db.scrub(ctx, true)
}

// removeFacts empties all that holds a user's facts, or was computed from them. The caller then scrubs.
func removeFacts(ctx context.Context, tx session, id string) error {
	for _, query := range []string{
		`UPDATE evidence SET reference_digest = NULL, fingerprint = NULL, edition = NULL WHERE id = $1`,
		`UPDATE submissions SET reference = NULL, document = NULL WHERE evidence_id = $1`,
		`UPDATE pdfs SET warnings = NULL, content = NULL WHERE evidence_id = $1`,
	} {
		if _, err := tx.exec(ctx, query, id); err != nil {
			return err
		}
	}
	return nil
}
