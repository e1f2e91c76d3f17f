package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// An object's row goes through these states.
//
//	announced  before its first byte is written. The sweep dooms it if it expires so.
//	kept       by the transaction that makes it part of the record, which fails if it is no longer announced.
//	doomed     by a failed write, an erasure or the sweep. Whoever finds it so may delete the object.
//	deleted    from the bucket, where a write that was given up may still arrive. At its expiry it is doomed again.
//
// Every write takes a new name. So no attempt overwrites another's bytes, and no late deletion meets a kept object.
type object struct {
	evidenceID, name, clientID string
	role                       role
	inBucket                   bool
	size, expiresAt            int64
}

// role says which of its evidence's files an object is.
type role string

const (
	rolePDF      role = "pdf"
	roleDocument role = "document"
	roleProbe    role = "probe" // of no evidence
)

// objectStore holds the bytes of objects.
type objectStore interface {
	// Write returns once the object is durable.
	Write(ctx context.Context, name string, size int64, content io.Reader) error
	// Open or its reader fails with fs.ErrNotExist if the bytes are not there.
	Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error)
	// Delete leaves nothing of the object, however much of it was written, or fails.
	Delete(ctx context.Context, name string) error
}

// Bucket holds objects outside the database.
type Bucket interface {
	objectStore
	io.Closer
}

const (
	// A write is given up after uploadTimeout. The rest of the announcement's life is for what was on its way then.
	uploadTimeout    = 10 * time.Minute
	announcementLife = 15 * time.Minute
	// So many objects are written, read or deleted at once, to share syncs and round trips.
	objectsAtOnce = 8
)

func newObject(evidenceID, clientID string, role role, size int64, now time.Time) object {
	accepted, _ := idTime(evidenceID)
	return object{
		evidenceID: evidenceID, clientID: clientID, role: role, size: size, expiresAt: now.Add(announcementLife).UnixMicro(),
		name: accepted.Format("2006-01-02/15/04/") + evidenceID + "-" + strings.ToLower(rand.Text()[:12]) + "." + string(role),
	}
}

const objectColumns = `evidence_id, name, client_id, role, in_bucket, size, expires_at`

func (o *object) scan(row *sql.Rows) error {
	return row.Scan(&o.evidenceID, &o.name, &o.clientID, &o.role, &o.inBucket, &o.size, &o.expiresAt)
}

// put writes the object's row in that state, unless it is kept.
func (o *object) put(ctx context.Context, tx session, state string) error {
	_, err := tx.exec(ctx, `INSERT INTO objects (`+objectColumns+`, state) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (evidence_id, name) DO UPDATE SET state = $8 WHERE objects.state <> 'kept'`,
		o.evidenceID, o.name, o.clientID, string(o.role), flag(o.inBucket), o.size, o.expiresAt, state)
	return err
}

// advance is the fence: it gives an object that state only while it is announced.
func (o *object) advance(ctx context.Context, tx session, state string) error {
	changed, err := tx.exec(ctx, `UPDATE objects SET state = $3 WHERE evidence_id = $1 AND name = $2 AND state = 'announced'`,
		o.evidenceID, o.name, state)
	if err == nil && changed == 0 {
		return errors.New("a file was swept or erased while it was being stored")
	}
	return err
}

func (s *Store) placeOf(o object) (objectStore, error) {
	switch {
	case !o.inBucket:
		return pieces{s, o}, nil
	case s.bucket == nil:
		return nil, errNoBucket
	}
	return s.bucket, s.bucketUsable()
}

// purge deletes the doomed objects of a piece of evidence.
func (s *Store) purge(ctx context.Context, evidenceID string) error {
	doomed, err := queryAll(ctx, s.db.reader(), (*object).scan,
		`SELECT `+objectColumns+` FROM objects WHERE evidence_id = $1 AND state = 'doomed'`, evidenceID)
	return cmp.Or(err, eachAtOnce(doomed, func(o object) error { return s.deleteObject(ctx, o) }))
}

func (s *Store) deleteObject(ctx context.Context, o object) error {
	place, err := s.placeOf(o)
	if err != nil {
		return err
	}
	if err := place.Delete(ctx, o.name); err != nil {
		return err
	}
	query := `DELETE FROM objects`
	if o.inBucket && o.expiresAt != 0 {
		query = `UPDATE objects SET state = 'deleted'`
	}
	_, err = s.writeOne(ctx, query+` WHERE evidence_id = $1 AND name = $2`, o.evidenceID, o.name)
	return err
}

// sweepObjects deletes every doomed object. It never lists the bucket: to a restored database, each newer object
// would look like an orphan. One that cannot be deleted does not hold up the others.
func (s *Store) sweepObjects(ctx context.Context) (swept bool, err error) {
	var failure atomic.Pointer[error]
	failure.Store(new(error))
	for after := ""; ; swept = true {
		doomed, err := queryAll(ctx, s.db.reader(), (*object).scan, `SELECT `+objectColumns+` FROM objects
			WHERE state <> 'kept' AND state = 'doomed' AND in_bucket <= $3 AND name > $1 ORDER BY name LIMIT $2`,
			after, sweepStep, flag(s.bucket != nil))
		if err != nil || len(doomed) == 0 {
			return swept, cmp.Or(err, *failure.Load())
		}
		_ = eachAtOnce(doomed, func(o object) error {
			if err := s.deleteObject(ctx, o); err != nil {
				failure.Store(&err)
			}
			return ctx.Err()
		})
		after = doomed[len(doomed)-1].name
	}
}

// eachAtOnce begins no further item after an error, and returns the first.
func eachAtOnce[T any](items []T, do func(T) error) error {
	running, failed := errgroup.WithContext(context.Background())
	running.SetLimit(objectsAtOnce)
	for _, item := range items {
		if failed.Err() == nil {
			running.Go(func() error { return do(item) })
		}
	}
	return running.Wait()
}
