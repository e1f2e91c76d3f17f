package store

import (
	"context"
	"database/sql"
	"time"
)

// Delivery is a webhook that is still to be sent. It holds no facts: the sender reads the evidence as it is then.
type Delivery struct {
	ID         string // the same at each attempt
	EvidenceID string
	Outcome    Status // Completed or Failed
	Cached     bool
	CreatedAt  time.Time
	Attempts   int // this one included
}

func (s *Store) fillOutbox(ctx context.Context, tx session, call *Call, outcome Status, at time.Time) error {
	for _, item := range call.Items {
		if item.Cached && outcome == Failed {
			continue // that evidence stands, whatever became of this call
		}
		_, err := tx.exec(ctx, `
			INSERT INTO outbox (id, client_id, evidence_id, outcome, cached, created_at, attempts, due_at)
			VALUES ($1, $2, $3, $4, $5, $6, 0, $6)`,
			s.NewID(at), call.Key.ClientID, item.ID, string(outcome), flag(item.Cached), at.UnixMicro())
		if err != nil {
			return err
		}
	}
	return nil
}

// ClientsWithDeliveries lists the clients that have a delivery due. A client's URL may have been removed since.
func (s *Store) ClientsWithDeliveries(ctx context.Context, now time.Time) ([]Client, error) {
	return queryAll(ctx, s.db.reader(), (*Client).scan, `
		SELECT `+clientColumns+` FROM clients c
		WHERE EXISTS (SELECT 1 FROM outbox o WHERE o.client_id = c.id AND o.due_at <= $1)`, now.UnixMicro())
}

// ClaimDeliveries takes up to limit of a client's due deliveries, and hides them from other senders until the given time.
func (s *Store) ClaimDeliveries(ctx context.Context, clientID string, limit int, now, until time.Time) (claimed []Delivery, err error) {
	err = s.db.write(ctx, func(tx session) error {
		claimed, err = queryAll(ctx, tx, func(d *Delivery, row *sql.Rows) error {
			return row.Scan(&d.ID, &d.EvidenceID, &d.Outcome, &d.Cached, (*moment)(&d.CreatedAt), &d.Attempts)
		}, `UPDATE outbox SET due_at = $3, attempts = attempts + 1
			WHERE due_at <= $2 AND id IN (SELECT id FROM outbox WHERE client_id = $1 AND due_at <= $2 ORDER BY due_at LIMIT $4)
			RETURNING id, evidence_id, outcome, cached, created_at, attempts`,
			clientID, now.UnixMicro(), until.UnixMicro(), limit)
		return err
	})
	return claimed, err
}

// PostponeDelivery sets the time of a delivery's next attempt.
func (s *Store) PostponeDelivery(ctx context.Context, id string, until time.Time) error {
	_, err := s.writeOne(ctx, `UPDATE outbox SET due_at = $2 WHERE id = $1`, id, until.UnixMicro())
	return err
}

// RemoveDelivery forgets a delivery that arrived or was given up.
func (s *Store) RemoveDelivery(ctx context.Context, id string) error {
	_, err := s.writeOne(ctx, `DELETE FROM outbox WHERE id = $1`, id)
	return err
}
