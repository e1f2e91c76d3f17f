package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"vidimus/admission"
)

const (
	postgresConnections = 16
	// A client's commits pass one by one through the lock on its day's usage. A few keep that lock busy;
	// more would only wait for it, each on a connection.
	writesPerClient = 4
	// A server that is down or frozen must give a prompt error.
	postgresTimeout = 5 * time.Second
	// A statement gets a further second for each such amount of bytes that it sends.
	postgresBytesPerSecond = 4 << 20
	postgresDiskFull       = "53100"
)

type postgres struct {
	pool    *sql.DB
	writers [writeKinds]*admission.Pool // of connections
}

// requireDurableCommits overrides only "off", with which an answered PDF could be lost. Every other level syncs.
func requireDurableCommits(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
	return err
}

func (p *postgres) reader() session { return timed{direct{p.pool}} }

func (p *postgres) write(ctx context.Context, change func(session) error) error {
	connectCtx, cancel := context.WithTimeout(ctx, postgresTimeout)
	defer cancel()
	conn, err := p.pool.Conn(connectCtx)
	if err != nil {
		return err
	}
	// The driver discards a connection that is returned in the middle of a transaction.
	defer conn.Close()
	tx := timed{direct{conn}}
	// Each change waits for the row that it needs and tests it again. At a stricter level it would fail instead.
	if _, err := tx.exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED"); err != nil {
		return err
	}
	// From here a caller that leaves must not turn a sure outcome into a doubtful one.
	settle := context.WithoutCancel(ctx)
	if err := change(tx); err != nil {
		_, _ = tx.exec(settle, "ROLLBACK") // losing the connection rolls back too
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == postgresDiskFull {
			return fmt.Errorf("%w: %w", ErrFull, err)
		}
		return err
	}
	if _, err := tx.exec(settle, "COMMIT"); err != nil {
		return fmt.Errorf("%w: %w", ErrInDoubt, err)
	}
	return nil
}

func (p *postgres) writeFor(ctx context.Context, by clientWrite, change func(session) error) error {
	waiting, cancel := context.WithTimeout(ctx, postgresTimeout)
	defer cancel()
	grant, err := p.writers[by.kind].Acquire(waiting, by.clientID, 1)
	if err != nil {
		return err
	}
	defer grant.Release()
	return p.write(ctx, change)
}

func (p *postgres) snapshot(ctx context.Context, view func(session) error) error {
	return snapshot(ctx, p.pool, func(tx session) error {
		if _, err := tx.exec(ctx, allowLongTransaction); err != nil {
			return err
		}
		return view(tx)
	})
}

const allowLongTransaction = `SET LOCAL idle_in_transaction_session_timeout = 0`

// scrub has nothing to do: PostgreSQL's vacuum and log recycling remove old row versions in their own time.
func (p *postgres) scrub(context.Context, bool) error { return nil }

func (p *postgres) writable() error { return nil }

func (p *postgres) check(context.Context) error { return nil }

func (p *postgres) close() error { return p.pool.Close() }

// timed gives each statement a deadline.
type timed struct{ direct }

func (t timed) exec(ctx context.Context, query string, args ...any) (int64, error) {
	timeout := postgresTimeout
	for _, arg := range args {
		if content, ok := arg.([]byte); ok {
			timeout += time.Duration(len(content)/postgresBytesPerSecond) * time.Second
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return t.direct.exec(ctx, query, args...)
}

func (t timed) query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	timeout := postgresTimeout
	if query == selectPDF || query == selectDocument {
		timeout = time.Minute // these rows may be tens of megabytes
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return t.direct.query(ctx, each, query, args...)
}
