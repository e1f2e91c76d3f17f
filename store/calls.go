package store

import (
	"context"
	"database/sql"
	jsonv1 "encoding/json"
	"encoding/json/v2"
	"slices"
	"time"

	"vidimus/admission"
)

// ErrKeyTaken means that another attempt bound the key first.
const ErrKeyTaken = conflict("the idempotency key is bound already")

// Key names a call: an idempotency key within its client.
type Key struct {
	ClientID string
	Digest   [32]byte
}

// NewKey scopes an idempotency key to a client.
func NewKey(clientID, key string) Key { return Key{clientID, [32]byte(digest(key))} }

// Call is an accepted evidence call.
type Call struct {
	Key         Key
	ID          string
	Batch       bool // the route
	Fingerprint [32]byte
	Status      Status
	Price       int64 // of each item, as it was at acceptance
	ExpiresAt   time.Time
	Items       []Item
	Load        admission.Load
	RequestID   string

	// Lease names the one attempt that may commit the call, and FrontID the front that makes it.
	FrontID, Lease string
	Takeovers      int  // how many fronts died holding it
	Quarantined    bool // see Quarantine
}

// Item is one document of a call.
type Item struct {
	ID     string        `json:"id"`
	Cached bool          `json:"cached,omitzero"`
	Cost   time.Duration `json:"cost,omitzero"` // the estimate for drawing it
	Brand  string        `json:"brand,omitzero"`
}

var itemsFormat = jsonv1.FormatDurationAsNano(true)

// Submission is a document that is to become evidence.
type Submission struct {
	ID, Reference string
	Fingerprint   [32]byte
	Document      []byte
	Labels
	Retention
}

// Cacheable reports whether the document may be served from the cache, and enter it. A reference says that two
// documents are of one matter, and evidence with dates of its own cannot stand for another's.
func (s *Submission) Cacheable() bool { return s.Reference != "" && s.IsZero() }

// Charge is what the call costs once it is completed.
func (c *Call) Charge() int64 { return c.Price * int64(len(c.Items)) }

const callColumns = `client_id, key_digest, id, batch, fingerprint, status, price, expires_at, front_id, lease,
	takeovers, on_trial, documents, bytes, request_id, items`

func (c *Call) scan(row *sql.Rows) error {
	var key, fingerprint, items []byte
	err := row.Scan(&c.Key.ClientID, &key, &c.ID, &c.Batch, &fingerprint, &c.Status, &c.Price, (*moment)(&c.ExpiresAt),
		&c.FrontID, &c.Lease, &c.Takeovers, &c.Quarantined, &c.Load.Documents, &c.Load.Bytes, &c.RequestID, &items)
	if err != nil {
		return err
	}
	copy(c.Key.Digest[:], key)
	copy(c.Fingerprint[:], fingerprint)
	return json.Unmarshal(items, &c.Items, itemsFormat)
}

// CallByKey returns the call that a key is bound to, or ErrNotFound. A key never expires while its call is pending.
func (s *Store) CallByKey(ctx context.Context, key Key, now time.Time) (call Call, err error) {
	err = queryOne(ctx, s.db.reader(), call.scan, `
		SELECT `+callColumns+` FROM calls
		WHERE client_id = $1 AND key_digest = $2 AND (expires_at > $3 OR status = 'pending')`,
		key.ClientID, key.Digest[:], now.UnixMicro())
	return call, err
}

// Accept is the first commit point. Before it a crash leaves nothing; after it the key is bound, the
// documents are safe, and some front will finish the call.
func (s *Store) Accept(ctx context.Context, call *Call, submissions []Submission, now time.Time) error {
	items, err := json.Marshal(call.Items, itemsFormat)
	if err != nil {
		return err
	}
	bind := func(tx session) (int64, error) {
		return tx.exec(ctx, `
			INSERT INTO calls (`+callColumns+`) VALUES ($1, $2, $3, $4, $5, 'pending', $6, $7, $8, $9, 0, 0, $10, $11, $12, $13)
			ON CONFLICT (client_id, key_digest) DO UPDATE SET id = $3, batch = $4, fingerprint = $5, status = 'pending',
				price = $6, expires_at = $7, front_id = $8, lease = $9, takeovers = 0, on_trial = 0,
				documents = $10, bytes = $11, request_id = $12, items = $13
			WHERE calls.status IN ('completed', 'unfit') AND calls.expires_at <= $14
				OR calls.status = 'unfit' AND (calls.batch <> $4 OR calls.fingerprint <> $5)`,
			call.Key.ClientID, call.Key.Digest[:], call.ID, flag(call.Batch), call.Fingerprint[:], call.Price,
			call.ExpiresAt.UnixMicro(), call.FrontID, call.Lease, call.Load.Documents, call.Load.Bytes, call.RequestID,
			string(items), now.UnixMicro())
	}
	documents, rows := s.newPayload(accepting, call.Key.ClientID, now), slices.Clone(submissions)
	for i := range rows {
		rows[i].Document = documents.add(rows[i].ID, roleDocument, rows[i].Document)
	}
	var forgotten bool // a failed call that had the key before
	err = s.writePayload(ctx, documents, nil, func(tx session) error {
		bound, err := bind(tx)
		if err == nil && bound == 0 {
			if forgotten, err = forgetFailedCall(ctx, tx, call.Key, now); err == nil {
				bound, err = bind(tx) // also if the sweep has just freed the key
			}
		}
		if err != nil {
			return err
		}
		if bound == 0 {
			return ErrKeyTaken
		}
		for i := range rows {
			if err := insertSubmission(ctx, tx, call.Key.ClientID, &rows[i]); err != nil {
				return err
			}
		}
		return documents.keep(ctx, tx)
	})
	if err == nil && forgotten {
		_ = s.db.scrub(ctx, true) // the call is accepted, and the next sweep scrubs what this could not
	}
	return err
}

func insertSubmission(ctx context.Context, tx session, clientID string, submission *Submission) error {
	var reference, referenceDigest, fingerprint []byte
	if submission.Reference != "" {
		reference = []byte(submission.Reference)
		referenceDigest = digest(reference)
	}
	if submission.Cacheable() {
		fingerprint = submission.Fingerprint[:]
	}
	labels, err := submission.encode()
	if err != nil {
		return err
	}
	_, err = tx.exec(ctx, `
		INSERT INTO evidence (id, client_id, status, reference_digest, fingerprint, keep_until, erase_after, due_at)
		VALUES ($1, $2, 'pending', $3, $4, $5, $6, $7)`,
		submission.ID, clientID, referenceDigest, fingerprint, micros(submission.KeepUntil), micros(submission.EraseAfter), submission.dueAt())
	if err != nil {
		return err
	}
	_, err = tx.exec(ctx, `INSERT INTO submissions (evidence_id, reference, document, labels) VALUES ($1, $2, $3, $4)`,
		submission.ID, reference, submission.Document, labels)
	if err != nil {
		return err
	}
	return submission.forEachTag(ctx, tx, insertTag, clientID, submission.ID)
}

// Reopen accepts a failed call again under its old ids, with the lease, price and expiry now in call.
// It returns ErrErased if a document of the call has been erased since.
func (s *Store) Reopen(ctx context.Context, call *Call) error {
	return s.writeFor(ctx, clientWrite{flow: flow{accepting, call.Key.ClientID}}, func(tx session) error {
		reopened, err := tx.exec(ctx, `
			UPDATE calls SET status = 'pending', price = $4, expires_at = $5, front_id = $6, lease = $7,
				takeovers = 0, on_trial = 0, request_id = $8
			WHERE client_id = $1 AND key_digest = $2 AND id = $3 AND status = 'failed'`,
			call.Key.ClientID, call.Key.Digest[:], call.ID, call.Price, call.ExpiresAt.UnixMicro(),
			call.FrontID, call.Lease, call.RequestID)
		if err != nil {
			return err
		}
		if reopened == 0 {
			return ErrKeyTaken
		}
		return moveEvidence(ctx, tx, call, Failed, Pending)
	})
}

// moveEvidence changes the status of all the evidence that a call makes. Only erasure can have changed it otherwise.
func moveEvidence(ctx context.Context, tx session, call *Call, from, to Status) error {
	for _, item := range call.Items {
		if item.Cached {
			continue
		}
		moved, err := tx.exec(ctx, `UPDATE evidence SET status = $3 WHERE id = $1 AND status = $2`, item.ID, string(from), string(to))
		if err != nil {
			return err
		}
		if moved == 0 {
			return ErrErased
		}
	}
	return nil
}
