package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// References may be long, so a page ends early once they come to this much.
const maxPageBytes = 4 << 20

// ErrBadCursor means that a cursor is not one that List gave.
var ErrBadCursor = errors.New("not a cursor")

// Query selects a client's evidence. Zero values do not restrict it.
type Query struct {
	ClientID     string
	Reference    string
	Since, Until time.Time // Since <= CreatedAt < Until
	Cursor       string
	Limit        int // at least 1
}

// Page is part of a listing, newest first. Next is empty on the last.
type Page struct {
	Items []Evidence
	Next  string
}

// List returns one page. Evidence that arrives meanwhile sorts before the cursor, and shifts nothing.
func (s *Store) List(ctx context.Context, q Query) (page Page, err error) {
	before := firstIDAt(time.UnixMicro(idLastMicro))
	if !q.Until.IsZero() {
		before = firstIDAt(q.Until)
	}
	if q.Cursor != "" {
		if !isID(q.Cursor) {
			return page, ErrBadCursor
		}
		before = min(before, q.Cursor)
	}
	query := selectEvidence + `WHERE e.client_id = $1 AND e.id >= $2 AND e.id < $3`
	args := []any{q.ClientID, firstIDAt(q.Since), before, q.Limit + 1}
	if q.Reference != "" {
		query, args = query+` AND e.reference_digest = $5`, append(args, digest(q.Reference))
	}
	bytes := 0
	err = s.db.reader().query(ctx, func(row *sql.Rows) error {
		if len(page.Items) == q.Limit || bytes > maxPageBytes {
			page.Next = page.Items[len(page.Items)-1].ID
			return errEnough
		}
		var evidence Evidence
		err := evidence.scan(row)
		page.Items = append(page.Items, evidence)
		bytes += len(evidence.Reference)
		return err
	}, query+` ORDER BY e.id DESC LIMIT $4`, args...)
	return page, err
}
