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
		erased, err := tx.exec(ctx, `
			UPDATE evidence SET status = 'erased', reference_digest = NULL, fingerprint = NULL, edition = NULL
			WHERE id = $1 AND status <> 'pending'`, id)
		if err != nil {
			return err
		}
		if erased == 0 {
			return ErrPending
		}
		if _, err := tx.exec(ctx, `UPDATE submissions SET reference = NULL, document = NULL WHERE evidence_id = $1`, id); err != nil {
			return err
		}
		_, err = tx.exec(ctx, `UPDATE pdfs SET warnings = NULL, content = NULL WHERE evidence_id = $1`, id)
		return err
	})
	if err != nil {
		return err
	}
	return s.db.scrub(ctx, true)
}
