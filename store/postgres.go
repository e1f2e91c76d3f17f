package store

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"vidimus/admission"
)

const (
	// A client's commits pass one by one through the lock on its day's usage. A few keep that lock busy;
	// more would only wait for it, each on a connection.
	writesPerClient = 4
	// A server that is down or frozen must give a prompt error.
	postgresTimeout = 5 * time.Second
)

// postgresBegin carries every setting that a write needs, since a pooler may give each transaction another session.
//   - Each change waits for the row that it needs and tests it again. At a stricter level it would fail instead.
//   - A front that freezes inside a transaction would keep its locks, and nobody could take over its calls.
//   - With synchronous_commit off an answered PDF could be lost. Every other level syncs.
const postgresBegin = `BEGIN ISOLATION LEVEL READ COMMITTED;
	SET LOCAL idle_in_transaction_session_timeout = '5s';
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

var errPostgresReadOnly = errors.New("PostgreSQL takes no writes: it is a standby, or has been made read-only")

type postgres struct {
	pool     *postgresPool
	writers  [writeKinds]*admission.Pool // of connections
	readOnly atomic.Bool                 // as the latest write found it
}

func (p *postgres) reader() session { return p.pool }

func (p *postgres) readBlob(ctx context.Context, into *bytes.Buffer, query string, args ...any) error {
	return queryOne(ctx, p.pool, func(row *sql.Rows) error {
		var lent pgtype.DriverBytes
		err := row.Scan(&lent)
		into.Write(lent)
		return err
	}, query, args...)
}

func (p *postgres) write(ctx context.Context, change func(session) error) error {
	conn, err := p.pool.conn(ctx)
	if err != nil {
		return err
	}
	// The driver discards a connection that is returned in the middle of a transaction.
	defer conn.Close()
	tx := timed{direct{conn}}
	if _, err := tx.exec(ctx, postgresBegin); err != nil {
		return err
	}
	// From here a caller that leaves must not turn a sure outcome into a doubtful one.
	settle := context.WithoutCancel(ctx)
	err = change(tx)
	p.readOnly.Store(hasState(err, postgresReadOnly))
	if hasState(err, postgresReadOnly) {
		// This session would stay read-only, but a new one may reach the primary. So end it, and the idle ones.
		_ = conn.Raw(func(any) error { return driver.ErrBadConn })
		p.pool.SetMaxIdleConns(0)
		p.pool.SetMaxIdleConns(postgresConnections)
		return fmt.Errorf("%w: %w", errPostgresReadOnly, err)
	}
	if err != nil {
		_, _ = tx.exec(settle, "ROLLBACK") // losing the connection rolls back too
		if hasState(err, postgresDiskFull) {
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
	conn, err := p.pool.conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return snapshot(ctx, conn, func(tx session) error {
		if _, err := tx.exec(ctx, allowLongTransaction); err != nil {
			return err
		}
		return view(tx)
	})
}

const allowLongTransaction = `SET LOCAL idle_in_transaction_session_timeout = 0`

// scrub has nothing to do: PostgreSQL's vacuum and log recycling remove old row versions in their own time.
func (p *postgres) scrub(context.Context, bool) error { return nil }

func (p *postgres) writable() error {
	if p.readOnly.Load() {
		return errPostgresReadOnly
	}
	return nil
}

// check tries a write that changes nothing.
func (p *postgres) check(ctx context.Context) error {
	return p.write(ctx, func(tx session) error {
		_, err := tx.exec(ctx, `DELETE FROM fronts WHERE false`)
		return err
	})
}

func (p *postgres) close() error { return p.pool.Close() }

// timed gives each statement a deadline.
type timed struct{ direct }

func (t timed) exec(ctx context.Context, query string, args ...any) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, postgresTimeout)
	defer cancel()
	return t.direct.exec(ctx, query, args...)
}

func (t timed) query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, postgresTimeout)
	defer cancel()
	return t.direct.query(ctx, each, query, args...)
}
