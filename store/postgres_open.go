package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"

	"vidimus/admission"
)

const (
	migrationLock = 0x766964696d7573 // "vidimus"
	// A living front beats each second.
	silenceBeforeMigration = 3 * time.Second
)

// Ids must sort by their bytes, whatever the server's locale.
var postgresTypes = strings.NewReplacer(" BLOB", " BYTEA", " TEXT", ` TEXT COLLATE "C"`, " WITHOUT ROWID", "")

func openPostgres(ctx context.Context, access Access, url string) (*postgres, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message may quote a mistyped password.
		return nil, errors.New("the URL is not of the form postgres://user:password@host:5432/name?sslmode=…")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = postgresTimeout
	}
	// The server's name may come to lead to a standby, which takes no writes and answers with old data.
	if config.ValidateConnect == nil && access != Read {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
	pool, err := openPostgresPool(ctx, *config)
	if err != nil {
		return nil, err
	}
	p := &postgres{pool: pool}
	for kind := range p.writers {
		p.writers[kind] = admission.NewPool(admission.Limits{Client: writesPerClient, Total: postgresConnections})
	}
	format, err := postgresFormat(ctx, p.reader())
	if err == nil && format == 0 && !access.creates() {
		err = fmt.Errorf("%w in the PostgreSQL database %q", ErrNoInstallation, config.Database)
	}
	if err == nil && format < latestFormat() && access != Read {
		err = p.upgrade(ctx)
	}
	if err == nil && access != Read {
		err = splitWholePDFs(ctx, pool.DB)
	}
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func postgresFormat(ctx context.Context, db session) (int64, error) {
	return storedFormat(ctx, db, `SELECT COUNT(to_regclass($1))`)
}

// upgrade locks before goose so much as looks for its table, which concurrent first starts would each create.
func (p *postgres) upgrade(ctx context.Context) error {
	lock, err := p.pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = lock.Rollback() }() // it wrote nothing
	if _, err := lock.ExecContext(ctx, fmt.Sprintf("%s; SELECT pg_advisory_xact_lock(%d)", allowLongTransaction, migrationLock)); err != nil {
		return err
	}
	format, err := postgresFormat(ctx, p.reader())
	if err != nil || format == latestFormat() {
		return err
	}
	if format > 0 {
		if err := p.requireNoFront(ctx); err != nil {
			// It would go on by the old schema's rules, and could not be started again.
			return fmt.Errorf("%w: %w", errNeedsUpgrade, err)
		}
	}
	return migrate(ctx, p.pool.DB, goose.DialectPostgres, postgresTypes)
}

// requireNoFront watches the beats, since a front that died leaves its row.
func (p *postgres) requireNoFront(ctx context.Context) error {
	const selectBeats = `SELECT id || ' ' || beat FROM fronts`
	before, err := queryAll(ctx, p.pool, scanValue[string], selectBeats)
	if err != nil || len(before) == 0 {
		return err
	}
	time.Sleep(silenceBeforeMigration)
	after, err := queryAll(ctx, p.pool, scanValue[string], selectBeats)
	if slices.ContainsFunc(after, func(beat string) bool { return !slices.Contains(before, beat) }) {
		return errors.New("another vidimus is serving from it: stop every front first")
	}
	return err
}
