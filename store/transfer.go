package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"vidimus/internal/durable"
)

// Transfer copies a whole installation into an empty PostgreSQL database, in one transaction, and returns
// how many rows that was. Nothing may be serving from the source, whose data stays but is refused from then on.
func Transfer(ctx context.Context, from, to *Store, progress Progress) (int64, error) {
	folder, fromSQLite := from.db.(*sqlite)
	target, toPostgres := to.db.(*postgres)
	if !fromSQLite || !toPostgres {
		return 0, errors.New("an installation moves only from a data folder to PostgreSQL")
	}
	conn, err := target.pool.conn(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	t := &transfer{progress: progress}
	err = from.db.snapshot(ctx, func(source session) error {
		return conn.Raw(func(driver any) error {
			return pgx.BeginFunc(ctx, driver.(*stdlib.Conn).Conn(), func(tx pgx.Tx) error {
				if err := t.run(ctx, source, tx); err != nil {
					return err
				}
				// Before the commit, so that no crash leaves both in use.
				return durable.WriteFile(folder.dir.path(movedName), nil, 0o600)
			})
		})
	})
	return t.done, err
}

type transfer struct {
	progress    Progress
	done, total int64
}

func (t *transfer) run(ctx context.Context, source session, target pgx.Tx) error {
	if _, err := target.Exec(ctx, allowLongTransaction+"; LOCK TABLE "+strings.Join(tables, ", ")); err != nil {
		return err
	}
	var clients int64
	if err := target.QueryRow(ctx, `SELECT COUNT(*) FROM clients`).Scan(&clients); err != nil {
		return err
	}
	if clients > 0 {
		return errors.New("the PostgreSQL database holds an installation already: give an empty one, before any front has started on it")
	}
	for _, table := range tables {
		rows, err := queryValue[int64](ctx, source, `SELECT COUNT(*) FROM `+table)
		if err != nil {
			return err
		}
		t.total += rows
	}
	for _, table := range tables {
		if err := t.copyTable(ctx, source, target, table); err != nil {
			return fmt.Errorf("copy %s: %w", table, err)
		}
	}
	if t.done != t.total {
		return fmt.Errorf("copied %d rows of %d", t.done, t.total)
	}
	return nil
}

func (t *transfer) copyTable(ctx context.Context, source session, target pgx.Tx, table string) error {
	// COPY pulls the rows, so it takes over the cursor at the first.
	return source.query(ctx, func(rows *sql.Rows) error {
		columns, err := rows.Columns()
		if err != nil {
			return err
		}
		values, fields := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			fields[i] = &values[i]
		}
		first := true
		_, err = target.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
			if !first && !rows.Next() {
				return nil, rows.Err()
			}
			first = false
			t.done++
			t.progress(t.done, t.total)
			return values, rows.Scan(fields...)
		}))
		return err
	}, `SELECT * FROM `+table)
}
