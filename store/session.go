package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// session runs statements. Placeholders are $1, $2 and so on in both databases.
type session interface {
	exec(ctx context.Context, query string, args ...any) (changed int64, err error)
	query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error
}

// errEnough ends a query early without failing it.
var errEnough = errors.New("enough rows")

// queryOne scans the row that a query finds, or returns ErrNotFound.
func queryOne(ctx context.Context, db session, scan func(*sql.Rows) error, query string, args ...any) error {
	outcome := ErrNotFound
	err := db.query(ctx, func(row *sql.Rows) error {
		outcome = nil
		return scan(row)
	}, query, args...)
	if err != nil {
		return err
	}
	return outcome
}

// queryAll collects every row of a query.
func queryAll[T any](ctx context.Context, db session, scan func(*T, *sql.Rows) error, query string, args ...any) ([]T, error) {
	var all []T
	err := db.query(ctx, func(row *sql.Rows) error {
		var one T
		all = append(all, one)
		return scan(&all[len(all)-1], row)
	}, query, args...)
	return all, err
}

// queryValue reads a single value.
func queryValue[T any](ctx context.Context, db session, query string, args ...any) (value T, err error) {
	err = queryOne(ctx, db, func(row *sql.Rows) error { return row.Scan(&value) }, query, args...)
	return value, err
}

func scanValue[T any](value *T, row *sql.Rows) error { return row.Scan(value) }

func eachRow(rows *sql.Rows, each func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// direct is a session straight on a pool or a transaction.
type direct struct {
	on interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
}

func (d direct) exec(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := d.on.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (d direct) query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	rows, err := d.on.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	return eachRow(rows, each)
}

func snapshot(ctx context.Context, conn *sql.Conn, view func(session) error) error {
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	if err := view(direct{tx}); err != nil {
		_ = tx.Rollback() // nothing was written
		return err
	}
	return tx.Commit()
}

// transact runs change in a transaction without a time limit, on a database that is not being served from yet.
func transact(ctx context.Context, pool *sql.DB, change func(session) error) error {
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(direct{tx}); err != nil {
		_ = tx.Rollback() // losing the connection rolls back too
		return err
	}
	return tx.Commit()
}

// conflict is the error of a change that wrote nothing because the record is not as it expected.
// Changes that share its transaction need not be undone.
type conflict string

func (c conflict) Error() string { return string(c) }

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// micros is a time as it is stored; the zero time is 0.
func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// moment scans a stored time; 0 is the zero time.
type moment time.Time

func (m *moment) Scan(value any) error {
	stored, ok := value.(int64)
	if !ok {
		return errors.New("a stored time is not an integer")
	}
	*m = moment{}
	if stored != 0 {
		*m = moment(time.UnixMicro(stored).UTC())
	}
	return nil
}
