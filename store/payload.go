package store

import (
	"bytes"
	"context"
	"io"
	"time"
)

// maxInlineBytes is the most that one transaction carries in rows, each of which holds at most a piece.
const maxInlineBytes = maxGroupBytes

// payload is the files of one write. The small ones go in its transaction, and share its sync. The others, and
// all that go to the bucket, are written before it, as objects.
type payload struct {
	clientWrite
	at       time.Time
	toBucket bool
	uploads  []upload
}

type upload struct {
	object
	content io.Reader
}

// newPayload sends no document to the bucket: it is needed only until its commit.
func (s *Store) newPayload(kind writeKind, clientID string, at time.Time) *payload {
	return &payload{clientWrite: clientWrite{flow: flow{kind, clientID}}, at: at, toBucket: s.bucket != nil && kind != accepting}
}

// add returns what the file's own row is to hold: its content, or nil if it becomes an object.
func (p *payload) add(evidenceID string, role role, content []byte) []byte {
	size := int64(len(content))
	if !p.toBucket && size <= PieceBytes && p.bytes+size <= maxInlineBytes {
		p.bytes += size
		return content
	}
	p.addObject(evidenceID, role, size, bytes.NewReader(content))
	return nil
}

func (p *payload) addObject(evidenceID string, role role, size int64, content io.Reader) {
	o := newObject(evidenceID, p.clientID, role, size, p.at)
	o.inBucket = p.toBucket
	p.uploads = append(p.uploads, upload{o, content})
}

// keep makes the objects part of the record.
func (p *payload) keep(ctx context.Context, tx session) error {
	for i := range p.uploads {
		if err := p.uploads[i].advance(ctx, tx, "kept"); err != nil {
			return err
		}
	}
	return nil
}

// writePayload writes the objects and then runs change, which must keep them. The fence, if any, is checked as they
// are announced, so that none is announced after an erasure has doomed the others.
func (s *Store) writePayload(ctx context.Context, p *payload, fence, change func(session) error) error {
	if len(p.uploads) == 0 {
		return s.writeFor(ctx, p.clientWrite, change)
	}
	if err := s.bucketUsable(); p.toBucket && err != nil {
		return err
	}
	uploading, cancel := context.WithTimeout(ctx, uploadTimeout)
	defer cancel()
	if err := s.mark(ctx, p, "announced", fence); err != nil {
		return err
	}
	err := eachAtOnce(p.uploads, func(u upload) error {
		place, err := s.placeOf(u.object)
		if err != nil {
			return err
		}
		return place.Write(uploading, u.name, u.size, u.content)
	})
	if err == nil {
		err = s.writeFor(ctx, p.clientWrite, change)
	}
	// If a change in doubt was stored, its objects are kept, and stay so. What this cannot delete, the sweep does.
	if err != nil && s.mark(ctx, p, "doomed", nil) == nil {
		_ = eachAtOnce(p.uploads, func(u upload) error { return s.purge(ctx, u.evidenceID) })
	}
	return err
}

func (s *Store) mark(ctx context.Context, p *payload, state string, fence func(session) error) error {
	by := clientWrite{flow: p.flow}
	for i := 0; i < len(p.uploads) && state == "announced" && !p.toBucket; i++ {
		by.announced += p.uploads[i].size
	}
	return s.writeFor(ctx, by, func(tx session) (err error) {
		if fence != nil {
			err = fence(tx)
		}
		for i := 0; i < len(p.uploads) && err == nil; i++ {
			err = p.uploads[i].put(ctx, tx, state)
		}
		return err
	})
}
