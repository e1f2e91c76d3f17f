package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// tables lists what an installation consists of.
var tables = []string{
	"clients", "tokens", "calls", "evidence", "submissions", "pdfs", "charges", "usage_days", "outbox", "roots", "installation",
	"objects", "pieces", "whole_pdfs", "credentials", "links", "brands", "expiry", "tags", "hold_reasons", "ledgers",
}

// repairs run after the migration of their number, in its transaction.
var repairs = map[int][]func(context.Context, session) error{formatWithLedger: {forgetKeylessFailures, chainEarlierEvidence}}

// The first formats that have each part. Only a store that is opened for Read can be older.
const (
	formatWithObjects = 2
	formatWithLedger  = 3
)

var errNeedsUpgrade = errors.New("it has an older format, which this vidimus must upgrade")

func migrationNames() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // fails only on a bad pattern
	return names
}

func latestFormat() int64 { return int64(len(migrationNames())) }

// storedFormat returns how many migrations have been applied, and changes nothing. countTables counts the tables named $1.
func storedFormat(ctx context.Context, db session, countTables string) (int64, error) {
	if versioned, err := queryValue[int64](ctx, db, countTables, goose.DefaultTablename); err != nil || versioned == 0 {
		return 0, err
	}
	format, err := queryValue[int64](ctx, db, `SELECT COALESCE(MAX(version_id), 0) FROM `+goose.DefaultTablename)
	if err != nil || format == 0 {
		return 0, err
	}
	if ours, err := queryValue[int64](ctx, db, countTables, "usage_days"); err != nil || ours == 0 {
		return 0, cmp.Or(err, errors.New("it holds another program's tables: give vidimus a database of its own"))
	}
	if format > latestFormat() {
		return 0, fmt.Errorf("it has format %d and this vidimus knows only up to %d: use the newer vidimus that wrote it", format, latestFormat())
	}
	return format, nil
}

func (s *Store) format(ctx context.Context) (int64, error) {
	return queryValue[int64](ctx, s.db.reader(), `SELECT MAX(version_id) FROM `+goose.DefaultTablename)
}

func (s *Store) requireLatestFormat(ctx context.Context) error {
	format, err := s.format(ctx)
	if err == nil && format < latestFormat() {
		return fmt.Errorf("%w: start the service on it once", errNeedsUpgrade)
	}
	return err
}

// migrate applies the missing migrations, each in one transaction. The caller keeps other processes out.
func migrate(ctx context.Context, pool *sql.DB, dialect goose.Dialect, adapt *strings.Replacer) error {
	provider, err := migrations(pool, dialect, adapt)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

func migrations(pool *sql.DB, dialect goose.Dialect, adapt *strings.Replacer) (*goose.Provider, error) {
	var steps []*goose.Migration
	for i, name := range migrationNames() {
		steps = append(steps, goose.NewGoMigration(int64(i+1), &goose.GoFunc{
			RunTx: func(ctx context.Context, tx *sql.Tx) error {
				script, err := migrationFiles.ReadFile(name)
				if err != nil {
					return err
				}
				_, err = tx.ExecContext(ctx, adapt.Replace(string(script)))
				for _, repair := range repairs[i+1] {
					if err == nil {
						err = repair(ctx, direct{tx})
					}
				}
				return err
			},
		}, nil))
	}
	return goose.NewProvider(dialect, pool, nil, goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true))
}
