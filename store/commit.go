package store

import (
	"context"
	"encoding/json/v2"
	"time"
)

// ErrLeaseLost means that the call is settled already, or belongs to a later attempt.
const ErrLeaseLost = conflict("the call's lease is no longer held")

// SealedPDF is a finished PDF and what is recorded about it.
type SealedPDF struct {
	Seal
	ID               string
	PDF              []byte
	RenderConfigHash []byte // all besides the document that decided the PDF's look and seal; see Cached
}

// SizeOf returns the bytes of the PDFs together.
func SizeOf(sealed []SealedPDF) (bytes int64) {
	for i := range sealed {
		bytes += int64(len(sealed[i].PDF))
	}
	return bytes
}

// Settlement ends a pending call, and keeps its key at least until Call.ExpiresAt.
type Settlement struct {
	Call   *Call
	Sealed []SealedPDF // one for each item that is not cached; none for a failure
	Notify bool        // the client has a webhook
	At     time.Time
}

// Commit is the second commit point. Before it a crash leaves a pending call, which is rendered again;
// after it the PDFs, the results, the charge and the webhooks all exist. Only the current lease gets through, once.
func (s *Store) Commit(ctx context.Context, settlement Settlement) error {
	return s.settle(ctx, settlement, Completed, func(tx session) error {
		for i := range settlement.Sealed {
			if err := storeSealed(ctx, tx, &settlement.Sealed[i], settlement.Call.Price, settlement.At); err != nil {
				return err
			}
		}
		return charge(ctx, tx, settlement.Call, settlement.At)
	})
}

// Fail gives a call up. Nothing is charged, and its key may run it again.
func (s *Store) Fail(ctx context.Context, settlement Settlement) error {
	return s.settle(ctx, settlement, Failed, func(tx session) error {
		return moveEvidence(ctx, tx, settlement.Call, Pending, Failed)
	})
}

func (s *Store) settle(ctx context.Context, settlement Settlement, outcome Status, record func(session) error) error {
	call := settlement.Call
	return s.writeFor(ctx, clientWrite{flow{committing, call.Key.ClientID}, SizeOf(settlement.Sealed)}, func(tx session) error {
		// A key's life is never shortened: one reading of the clock far behind would end it, and a resend be charged again.
		err := updateLeased(ctx, tx, call, `status = $4, expires_at = CASE WHEN expires_at > $5 THEN expires_at ELSE $5 END`,
			string(outcome), call.ExpiresAt.UnixMicro())
		if err != nil {
			return err
		}
		if settlement.Notify {
			if err := s.fillOutbox(ctx, tx, call, outcome, settlement.At); err != nil {
				return err
			}
		}
		return record(tx)
	})
}

func storeSealed(ctx context.Context, tx session, sealed *SealedPDF, price int64, at time.Time) (err error) {
	var warnings []byte
	if len(sealed.Warnings) > 0 {
		if warnings, err = json.Marshal(sealed.Warnings); err != nil {
			return err
		}
	}
	_, err = tx.exec(ctx, `
		UPDATE evidence SET status = 'completed', edition = $2, completed_at = $3, price = $4, sha256 = $5, size = $6,
			pages = $7, signed_at = $8, level = $9
		WHERE id = $1`,
		sealed.ID, sealed.RenderConfigHash, at.UnixMicro(), price, sealed.SHA256, sealed.Size,
		sealed.Pages, sealed.SignedAt.UnixMicro(), sealed.Level)
	if err != nil {
		return err
	}
	// The PDF embeds the document, so the copy kept for a takeover can go.
	if _, err = tx.exec(ctx, `UPDATE submissions SET document = NULL WHERE evidence_id = $1`, sealed.ID); err != nil {
		return err
	}
	_, err = tx.exec(ctx, `INSERT INTO pdfs (evidence_id, warnings, content) VALUES ($1, $2, $3)`, sealed.ID, warnings, sealed.PDF)
	return err
}
