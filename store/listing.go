package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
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
	Tags         []string // it has all of them
	Status       Status
	Held         bool      // only what is under a hold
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
func (s *Store) List(ctx context.Context, q Query) (Page, error) {
	before := firstIDAt(endOfTime)
	if !q.Until.IsZero() {
		before = firstIDAt(q.Until)
	}
	if q.Cursor != "" {
		if !isID(q.Cursor) {
			return Page{}, ErrBadCursor
		}
		before = min(before, q.Cursor)
	}
	bounds := []any{q.ClientID, firstIDAt(q.Since), before}
	filters := q.filters()
	if err := s.putRarestFirst(ctx, filters, bounds); err != nil {
		return Page{}, err
	}
	// The first filter's index is walked, and each of its ids looked up in the others'.
	ids, args := `SELECT id FROM evidence WHERE client_id = $1 AND id >= $2 AND id < $3`, append(bounds, q.Limit+1)
	for n, f := range filters {
		if args = append(args, f.value); n == 0 {
			ids = f.ids(len(args))
		} else {
			ids += fmt.Sprintf(` AND (SELECT 1 FROM %s o WHERE o.client_id = $1 AND o.%s = $%d AND o.%s = f.%s) = 1`,
				f.table, f.column, len(args), f.id, filters[0].id)
		}
	}
	return s.page(ctx, q.Limit, selectEvidence+`WHERE e.id IN (`+ids+` ORDER BY 1 DESC LIMIT $4) ORDER BY e.id DESC`, args...)
}

// A filter is a value in an index that goes by client, that column and evidence id.
type filter struct {
	table, column, id string
	value             any
}

func (q *Query) filters() (all []filter) {
	if q.Reference != "" {
		all = append(all, filter{"evidence", "reference_digest", "id", digest(q.Reference)})
	}
	for _, tag := range q.Tags {
		all = append(all, filter{"tags", "digest", "evidence_id", digest(tag)})
	}
	if q.Held {
		all = append(all, filter{"tags", "digest", "evidence_id", digest(heldTag)})
	}
	if q.Status != "" {
		all = append(all, filter{"evidence", "status", "id", string(q.Status)})
	}
	return all
}

// ids selects what the filter finds within the bounds $1 to $3, given the place of its value.
func (f filter) ids(placeholder int) string {
	return fmt.Sprintf(`SELECT f.%s FROM %s f WHERE f.client_id = $1 AND f.%s = $%d AND f.%[1]s >= $2 AND f.%[1]s < $3`, f.id, f.table, f.column, placeholder)
}

// putRarestFirst spares a listing the walk through a common tag for the sake of a rare one, which no planner foresees.
// The rarest is the one that runs out first or, failing that, reaches furthest back in as many steps.
func (s *Store) putRarestFirst(ctx context.Context, filters []filter, bounds []any) error {
	if len(filters) < 2 {
		return nil
	}
	reaches := make([]string, len(filters))
	for n, f := range filters {
		var err error
		reaches[n], err = queryValue[string](ctx, s.db.reader(), f.ids(4)+` ORDER BY 1 DESC LIMIT 1 OFFSET 200`, append(slices.Clip(bounds), f.value)...)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	rarest := slices.Index(reaches, slices.Min(reaches))
	filters[0], filters[rarest] = filters[rarest], filters[0]
	return nil
}

// page collects up to limit of the evidence that a query finds.
func (s *Store) page(ctx context.Context, limit int, query string, args ...any) (page Page, err error) {
	bytes := 0
	err = s.db.reader().query(ctx, func(row *sql.Rows) error {
		if len(page.Items) == limit || bytes > maxPageBytes {
			page.Next = page.Items[len(page.Items)-1].ID
			return errEnough
		}
		var evidence Evidence
		err := evidence.scan(row)
		page.Items = append(page.Items, evidence)
		bytes += len(evidence.Reference)
		return err
	}, query, args...)
	return page, err
}
