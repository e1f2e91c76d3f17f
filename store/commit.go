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

// Settlement ends a pending call, and keeps its key at least until Call.ExpiresAt.
type Settlement struct {
	Call   *Call
	Sealed []*SealedPDF // one for each item that is not cached; none for a failure
	Notify bool         // the client has a webhook
	At     time.Time

	TooLarge *TooLarge // for a failure that no further attempt could fix
}

// TooLarge says which item of a call does not fit in a PDF. The cause holds none of its facts.
type TooLarge struct {
	Position int
	Cause    string
}

func (t *TooLarge) Error() string { return t.Cause }

// Commit is the second commit point. Before it a crash leaves a pending call, which is rendered again;
// after it the PDFs, the results, their entries in the ledger, the charge and the webhooks all exist. Only the current
// lease gets through, once. It fills in each seal's Number and Chain.
func (s *Store) Commit(ctx context.Context, settlement Settlement) error {
	call := settlement.Call
	pdfs, contents := s.newPayload(committing, call.Key.ClientID, settlement.At), make([][]byte, len(settlement.Sealed))
	for i, sealed := range settlement.Sealed {
		contents[i] = pdfs.add(sealed.ID, rolePDF, sealed.PDF)
	}
	var doomed []string // evidence whose document is an object
	holdLease := func(tx session) error { return updateLeased(ctx, tx, call, `lease = $3`) }
	err := s.writePayload(ctx, pdfs, holdLease, func(tx session) error {
		if err := s.settle(ctx, tx, settlement, Completed, Completed); err != nil {
			return err
		}
		for i, sealed := range settlement.Sealed {
			if err := storePDF(ctx, tx, sealed, contents[i]); err != nil {
				return err
			}
			// The PDF embeds the document, so the copy kept for a takeover can go.
			if wasObject, err := dropDocument(ctx, tx, sealed.ID); err != nil {
				return err
			} else if wasObject {
				doomed = append(doomed, sealed.ID)
			}
		}
		if err := pdfs.keep(ctx, tx); err != nil {
			return err
		}
		if err := charge(ctx, tx, call, settlement.At); err != nil {
			return err
		}
		return complete(ctx, tx, settlement)
	})
	if err == nil {
		_ = eachAtOnce(doomed, func(id string) error { return s.purge(ctx, id) }) // or the sweep does it
	}
	return err
}

// Fail gives a call up. Nothing is charged, and its key may run it again, unless it was too large.
func (s *Store) Fail(ctx context.Context, settlement Settlement) error {
	if settlement.TooLarge != nil {
		return s.failUnfit(ctx, settlement)
	}
	return s.writeFor(ctx, clientWrite{flow: flow{committing, settlement.Call.Key.ClientID}}, func(tx session) error {
		if err := s.settle(ctx, tx, settlement, Failed, Failed); err != nil {
			return err
		}
		return moveEvidence(ctx, tx, settlement.Call, Pending, Failed)
	})
}

// failUnfit also removes the call's facts, since nothing will run it again.
func (s *Store) failUnfit(ctx context.Context, settlement Settlement) error {
	call := settlement.Call
	err := s.writeFor(ctx, erasureOf(call.Key.ClientID, call.Load.Bytes), func(tx session) error {
		if err := s.settle(ctx, tx, settlement, Unfit, Failed); err != nil {
			return err
		}
		for n, item := range call.Items {
			if item.Cached {
				continue
			}
			var cause string
			if n == settlement.TooLarge.Position {
				cause = settlement.TooLarge.Cause
			}
			// Its dates were for a PDF that will never be.
			_, err := tx.exec(ctx, `UPDATE evidence SET status = 'failed', does_not_fit = 1, cause = $2, keep_until = 0, erase_after = 0, due_at = 0
				WHERE id = $1`, item.ID, cause)
			if err != nil {
				return err
			}
			if err := abandon(ctx, tx, item.ID); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil { // the sweep finishes what these cannot
		_ = eachAtOnce(call.Items, func(item Item) error { return s.purge(ctx, item.ID) })
		_ = s.db.scrub(ctx, true)
	}
	return err
}

// settle gives the call its status, and announces the outcome of its evidence.
func (s *Store) settle(ctx context.Context, tx session, settlement Settlement, status, outcome Status) error {
	// A key's life is never shortened: one reading of the clock far behind would end it, and a resend be charged again.
	err := updateLeased(ctx, tx, settlement.Call, `status = $4, expires_at = CASE WHEN expires_at > $5 THEN expires_at ELSE $5 END`,
		string(status), settlement.Call.ExpiresAt.UnixMicro())
	if err != nil || !settlement.Notify {
		return err
	}
	return s.fillOutbox(ctx, tx, settlement.Call, outcome, settlement.At)
}

func dropDocument(ctx context.Context, tx session, id string) (wasObject bool, err error) {
	emptied, err := tx.exec(ctx, `UPDATE submissions SET document = NULL WHERE evidence_id = $1 AND document IS NOT NULL`, id)
	if err != nil || emptied > 0 {
		return false, err
	}
	_, err = tx.exec(ctx, `UPDATE objects SET state = 'doomed' WHERE evidence_id = $1 AND role = 'document'`, id)
	return true, err
}

func storePDF(ctx context.Context, tx session, sealed *SealedPDF, content []byte) (err error) {
	var warnings []byte
	if len(sealed.Warnings) > 0 {
		if warnings, err = json.Marshal(sealed.Warnings); err != nil {
			return err
		}
	}
	_, err = tx.exec(ctx, `INSERT INTO pdfs (evidence_id, warnings, content) VALUES ($1, $2, $3)`, sealed.ID, warnings, content)
	return err
}

// complete enters the evidence in the ledger. It comes last in its transaction, since the client's other commits wait.
func complete(ctx context.Context, tx session, settlement Settlement) error {
	if len(settlement.Sealed) == 0 {
		return nil
	}
	call := settlement.Call
	head, err := lockLedger(ctx, tx, call.Key.ClientID, settlement.At)
	if err != nil {
		return err
	}
	for _, sealed := range settlement.Sealed {
		head.enter(sealed.ID, &sealed.Seal)
		_, err = tx.exec(ctx, `
			UPDATE evidence SET status = 'completed', edition = $2, completed_at = $3, price = $4, sha256 = $5, size = $6,
				pages = $7, signed_at = $8, level = $9, sealer = $10, submitted_pages = $11, number = $12, chain = $13, committed_at = $14
			WHERE id = $1`,
			sealed.ID, sealed.RenderConfigHash, settlement.At.UnixMicro(), call.Price, sealed.SHA256, sealed.Size,
			sealed.Pages, sealed.SignedAt.UnixMicro(), sealed.Level, sealed.Sealer, sealed.SubmittedPages, sealed.Number, sealed.Chain[:], head.at)
		if err != nil {
			return err
		}
	}
	return head.save(ctx, tx, call.Key.ClientID)
}
