package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// tables lists what an installation consists of.
var tables = []string{
	"clients", "tokens", "calls", "evidence", "submissions", "pdfs", "charges", "usage_days", "outbox", "roots",
}

// migrate applies the missing migrations, each in one transaction. The caller keeps other processes out.
func migrate(ctx context.Context, pool *sql.DB, dialect goose.Dialect, adapt *strings.Replacer) error {
	names, err := fs.Glob(migrationFiles, "migrations/*.sql")
	if err != nil {
		return err
	}
	var migrations []*goose.Migration
	for i, name := range names {
		migrations = append(migrations, goose.NewGoMigration(int64(i+1), &goose.GoFunc{
			RunTx: func(ctx context.Context, tx *sql.Tx) error {
				script, err := migrationFiles.ReadFile(name)
				if err != nil {
					return err
				}
				_, err = tx.ExecContext(ctx, adapt.Replace(string(script)))
				return err
			},
		}, nil))
	}
	provider, err := goose.NewProvider(dialect, pool, nil,
		goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("it has format %d and this vidimus knows only up to %d: use the newer vidimus that wrote it", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}
