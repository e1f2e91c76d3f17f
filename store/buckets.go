package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

// The marker is an object that holds the same random id as the record. So a bucket is known by its content, at any
// address, and nothing of its URL is stored.
const (
	markerName    = "vidimus-installation"
	markerTimeout = 5 * time.Second
)

var (
	errNoBucket    = errors.New("this installation keeps its PDFs in a bucket: name it with --files")
	errOtherBucket = errors.New("--files does not name this installation's bucket: its object " + markerName + " is missing or another's")
	errBucketTaken = errors.New("the bucket belongs to another installation, or to the one that this is a backup of: " +
		"name an empty one or, if nothing uses it, delete its object " + markerName)
)

// UseBucket must come before any use of PDFs, with nil if there is no bucket. It refuses any but the installation's
// own. Unless the Store is for Read, an installation that has none yet takes this one, for good. Close closes it.
func (s *Store) UseBucket(ctx context.Context, bucket Bucket) error {
	s.bucket = bucket
	recorded, err := s.recordedBucket(ctx)
	switch {
	case err != nil || recorded == "" && (bucket == nil || s.access == Read):
		return err
	case recorded == "":
		return s.claimBucket(ctx)
	}
	if err := s.checkBucket(ctx); err != nil || s.access == Read {
		return err
	}
	return s.probeBucket(ctx)
}

const selectBucket = `SELECT COALESCE(MAX(bucket_id), '') FROM installation`

func (s *Store) recordedBucket(ctx context.Context) (string, error) {
	if format, err := s.format(ctx); err != nil || format < formatWithObjects {
		return "", err
	}
	return queryValue[string](ctx, s.db.reader(), selectBucket)
}

// checkBucket also tells a front without a bucket that the installation has been given one meanwhile.
func (s *Store) checkBucket(ctx context.Context) error {
	if s.bucketID == "" {
		recorded, err := queryValue[string](ctx, s.db.reader(), selectBucket)
		if err != nil || recorded == "" {
			return err
		}
		if s.bucket == nil {
			return errNoBucket
		}
		s.bucketID = recorded
	}
	marker, err := s.readText(ctx, markerName)
	if err == nil && marker != s.bucketID {
		return errOtherBucket
	}
	return err
}

// readText gives the empty text for an object that is not there.
func (s *Store) readText(ctx context.Context, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, markerTimeout)
	defer cancel()
	body, err := s.bucket.Open(ctx, name, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, 100))
	return string(text), err
}

func (s *Store) claimBucket(ctx context.Context) error {
	// A front that runs without the bucket could not read what is moved there.
	if s.access != Serve {
		if s.db.requireNoFront(ctx) != nil {
			return errors.New("a front seems to be serving without the bucket: restart every front with --files first")
		}
	}
	// A bucket with a marker gets no probe: it is another's, unless a front that is starting too has just claimed it.
	marker, err := s.readText(ctx, markerName)
	if err == nil && marker == "" {
		err = s.probeBucket(ctx)
	}
	if err != nil {
		return err
	}
	id := rand.Text()
	err = s.db.write(ctx, func(tx session) error {
		if _, err := lockInstallation(ctx, tx); err != nil {
			return err
		}
		if recorded, err := queryValue[string](ctx, tx, selectBucket); err != nil || recorded != "" {
			return err
		}
		if marker != "" {
			return errBucketTaken
		}
		if _, err := tx.exec(ctx, `UPDATE installation SET bucket_id = $1`, id); err != nil {
			return err
		}
		return s.bucket.Write(ctx, markerName, int64(len(id)), strings.NewReader(id))
	})
	if err != nil {
		return err
	}
	return s.checkBucket(ctx)
}

// probeBucket shows that an object can be written and erased. It is announced like any other.
func (s *Store) probeBucket(ctx context.Context) error {
	const text = "A test of erasure, which may be deleted."
	probe := newObject(s.NewID(time.Now()), "", roleProbe, int64(len(text)), time.Now())
	probe.inBucket = true
	if err := s.db.write(ctx, func(tx session) error { return probe.put(ctx, tx, "announced") }); err != nil {
		return err
	}
	if err := s.bucket.Write(ctx, probe.name, probe.size, strings.NewReader(text)); err != nil {
		return fmt.Errorf("cannot write to %w", err)
	}
	if err := s.deleteObject(ctx, probe); err != nil {
		return fmt.Errorf("evidence could not be erased from %w", err)
	}
	if left, err := s.readText(ctx, probe.name); err != nil || left != "" {
		return cmp.Or(err, errors.New("evidence could not be erased from the bucket: a deleted object can still be read"))
	}
	return nil
}

// watchBucket keeps the first error of an outage, whose later ones differ only in their request ids.
func (s *Store) watchBucket(ctx context.Context) {
	if err := s.checkBucket(ctx); err == nil {
		s.bucketErr.Store(nil)
	} else {
		s.bucketErr.CompareAndSwap(nil, &err)
	}
}

// bucketUsable is the outcome of the latest Check.
func (s *Store) bucketUsable() error {
	if err := s.bucketErr.Load(); err != nil {
		return *err
	}
	return nil
}
