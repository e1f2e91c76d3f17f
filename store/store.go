// Package store is the only record: clients, tokens, calls, evidence and charges,
// in one set of queries for SQLite and PostgreSQL.
package store

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
)

var (
	// ErrNotFound means that there is no such row, or that it is another client's.
	ErrNotFound = errors.New("not found")
	// ErrInDoubt marks a write that may have been stored. After any other error it was not.
	ErrInDoubt = errors.New("the database did not confirm the commit")
	// ErrFull marks a write that found no room on the disk.
	ErrFull = errors.New("the database has no room to grow")
	// ErrFilesLost means that the database's files were taken from under the front, which then neither reads nor writes.
	ErrFilesLost = errors.New("the database's files are no longer those that the service opened")
)

// Store is safe for concurrent use. A write is on the disk when its method returns.
type Store struct {
	db     database
	ids    idSource
	sweeps clockReadings
	full   atomic.Pointer[failedWrite] // the latest
	access Access

	bucket    Bucket // see UseBucket
	bucketID  string
	bucketErr atomic.Pointer[error]
}

// clientWrite says whose write it is, and how large. The zero value is the service's own.
type clientWrite struct {
	flow
	bytes     int64
	announced int64 // the bytes of the pieces that are to follow, for which there must be room
}

// A client has a flow for each kind of write, so that its new calls do not wait for its finished ones.
type flow struct {
	kind     writeKind
	clientID string
}

type writeKind int

const (
	housekeeping writeKind = iota
	accepting
	committing
	erasing
	writeKinds
)

// database is what differs between SQLite and PostgreSQL.
type database interface {
	// reader runs single statements outside any transaction, and only reads.
	reader() session
	// readBlob appends the one value that a query finds, or returns ErrNotFound. It allocates no copy, so a long file
	// leaves no garbage.
	readBlob(ctx context.Context, into *bytes.Buffer, query string, args ...any) error
	// write runs change in one durable transaction. It may run change more than once.
	write(ctx context.Context, change func(session) error) error
	// writeFor is write for a client. It keeps one client from taking what the others need.
	writeFor(ctx context.Context, by clientWrite, change func(session) error) error
	// snapshot runs view against one consistent state, for as long as it takes.
	snapshot(ctx context.Context, view func(session) error) error
	// scrub removes erased content from the database's own logs, where it can.
	scrub(ctx context.Context, erasedNow bool) error
	// writable is the outcome of the latest check or write.
	writable() error
	// check looks for what would keep writes from being stored, and does what can be done about it.
	check(ctx context.Context) error
	// requireNoFront fails if a front is serving.
	requireNoFront(ctx context.Context) error
	close() error
}

// Close waits for the writes under way.
func (s *Store) Close() error {
	if s.bucket != nil {
		return errors.Join(s.db.close(), s.bucket.Close())
	}
	return s.db.close()
}

// writeOne runs one statement as a transaction of its own, and returns how many rows it changed.
func (s *Store) writeOne(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = s.db.write(ctx, func(tx session) error {
		changed, err = tx.exec(ctx, query, args...)
		return err
	})
	return changed, err
}
