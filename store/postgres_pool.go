package store

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresConnections = 16
	// Where connections are scarce, other fronts and commands need the ones that lie idle.
	postgresIdleTime = 2 * time.Second
	// A pool that met the server's limit asks for more again after this long.
	postgresRegrowAfter = 5 * time.Second
	postgresRedialPause = 20 * time.Millisecond
)

// PostgreSQL's error codes.
const (
	postgresReadOnly           = "25006"
	postgresDiskFull           = "53100"
	postgresTooManyConnections = "53300"
)

func hasState(err error, code string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == code
}

// postgresPool makes do with as many connections as the server grants.
type postgresPool struct {
	*sql.DB
	shrunkAt atomic.Pointer[time.Time]
}

// openPostgresPool gives up prepared statements behind a pooler, where the next session may not know them.
// Elsewhere they save about a third of a call's time.
func openPostgresPool(ctx context.Context, config pgx.ConnConfig) (*postgresPool, error) {
	p := &postgresPool{DB: stdlib.OpenDB(config)}
	pooled, err := p.behindPooler(ctx)
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	if pooled {
		if err := p.Close(); err != nil {
			return nil, err
		}
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		p.DB = stdlib.OpenDB(config)
	}
	p.resize(postgresConnections)
	p.SetConnMaxIdleTime(postgresIdleTime)
	return p, nil
}

// behindPooler tells by the process id, which a pooler makes up when it greets a client.
func (p *postgresPool) behindPooler(ctx context.Context) (pooled bool, err error) {
	conn, err := p.conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	err = conn.Raw(func(raw any) error {
		session := raw.(*stdlib.Conn).Conn()
		return session.QueryRow(ctx, `SELECT pg_backend_pid() <> $1::bigint`, pgx.QueryExecModeExec, session.PgConn().PID()).Scan(&pooled)
	})
	return pooled, err
}

func (p *postgresPool) resize(connections int) {
	p.SetMaxOpenConns(connections)
	p.SetMaxIdleConns(connections)
}

// conn waits for one of the pool's connections if the server refuses a further one.
func (p *postgresPool) conn(ctx context.Context) (*sql.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, postgresTimeout)
	defer cancel()
	if at := p.shrunkAt.Load(); at != nil && time.Since(*at) > postgresRegrowAfter && p.shrunkAt.CompareAndSwap(at, nil) {
		p.resize(postgresConnections)
	}
	for {
		conn, err := p.Conn(ctx)
		if !hasState(err, postgresTooManyConnections) {
			return conn, err
		}
		p.resize(max(1, p.Stats().OpenConnections))
		p.shrunkAt.Store(new(time.Now()))
		select {
		case <-time.After(postgresRedialPause):
		case <-ctx.Done():
			return nil, err
		}
	}
}

func (p *postgresPool) exec(context.Context, string, ...any) (int64, error) { return 0, errReadOnly }

func (p *postgresPool) query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	conn, err := p.conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return timed{direct{conn}}.query(ctx, each, query, args...)
}
