package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

const inBucket = `EXISTS (SELECT 1 FROM objects o WHERE o.evidence_id = e.id AND o.state = 'kept' AND o.in_bucket = 1)`

// MovePDFs moves every PDF from the database to the bucket, while a service may be running. Each is moved in a
// transaction of its own, so a run that was cut short is simply repeated. A damaged PDF stays, and is among the findings.
func (s *Store) MovePDFs(ctx context.Context, progress Progress) (moved int64, findings []string, err error) {
	if s.bucketID == "" {
		return 0, nil, errors.New("the installation has no bucket")
	}
	var total int64
	err = s.db.snapshot(ctx, func(db session) (err error) {
		total, err = queryValue[int64](ctx, db, `SELECT COUNT(*) FROM evidence e WHERE status = 'completed' AND NOT `+inBucket)
		return err
	})
	if err != nil {
		return 0, nil, err
	}
	findings, err = s.eachPDF(ctx, `NOT `+inBucket, func(evidence Evidence) error { return s.movePDF(ctx, evidence) }, func() {
		moved++
		progress(moved, max(total, moved))
	})
	return moved - int64(len(findings)), findings, err
}

func (s *Store) movePDF(ctx context.Context, evidence Evidence) error {
	file := s.OpenPDF(ctx, &evidence)
	pdf := s.newPayload(erasing, evidence.ClientID, time.Now())
	pdf.addObject(evidence.ID, rolePDF, evidence.Size, file)
	// The row's lock puts this before or after an erasure.
	unerased := func(tx session) error {
		locked, err := tx.exec(ctx, `UPDATE evidence SET status = 'completed' WHERE id = $1 AND status = 'completed'`, evidence.ID)
		if err == nil && locked == 0 {
			return ErrErased
		}
		return err
	}
	err := s.writePayload(ctx, pdf, unerased, func(tx session) error {
		if err := unerased(tx); err != nil {
			return err
		}
		for _, query := range []string{emptyPDFRow, `UPDATE objects SET state = 'doomed' WHERE evidence_id = $1 AND state = 'kept'`} {
			if _, err := tx.exec(ctx, query, evidence.ID); err != nil {
				return err
			}
		}
		return pdf.keep(ctx, tx)
	})
	if err = cmp.Or(file.Close(), err); err != nil {
		return fmt.Errorf("move the PDF of %s: %w", evidence.ID, err)
	}
	return s.purge(ctx, evidence.ID)
}
