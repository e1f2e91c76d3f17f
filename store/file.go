package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"sync"
)

var errDamaged = errors.New("a stored file does not match its recorded digest and size")

// File reads a stored file a little at a time, wherever it lies, and follows it if it is moved meanwhile. Read from
// start to end, it gives its last bytes only if the digest is right.
type File struct {
	ctx    context.Context
	store  *Store
	id     string
	role   role
	digest []byte

	mu           sync.Mutex // http.ServeContent may still be reading when it returns
	size, offset int64
	body         io.ReadCloser // from offset on; it may end before the file does
	hash         hash.Hash     // of all before offset, or nil
	err          error
}

// OpenPDF returns the file of evidence that the caller has found completed. Reading it may fail with ErrErased.
func (s *Store) OpenPDF(ctx context.Context, evidence *Evidence) *File {
	return &File{ctx: ctx, store: s, id: evidence.ID, role: rolePDF, digest: evidence.SHA256, size: evidence.Size}
}

// Document returns an accepted document. Once its PDF is stored, or it is erased, it gives ErrNotFound.
func (s *Store) Document(ctx context.Context, id string) (document []byte, err error) {
	f := &File{ctx: ctx, store: s, id: id, role: roleDocument}
	defer f.Close()
	if f.size, err = f.open(); err == nil {
		document = make([]byte, f.size)
		_, err = io.ReadFull(f, document)
	}
	return document, err
}

func locateQuery(table, column string, role role) string {
	return `SELECT substr(r.` + column + `, $2, $3), COALESCE(length(r.` + column + `), o.size, 0), COALESCE(o.name, ''), COALESCE(o.in_bucket, 0)
		FROM ` + table + ` r LEFT JOIN objects o ON o.evidence_id = r.evidence_id AND o.role = '` + string(role) + `' AND o.state = 'kept'
		WHERE r.evidence_id = $1`
}

var locateQueries = map[role]string{
	rolePDF:      locateQuery("pdfs", "content", rolePDF),
	roleDocument: locateQuery("submissions", "document", roleDocument),
}

// open finds where the file lies now, and returns its stored size. For a small file that is the only query.
func (f *File) open() (size int64, err error) {
	var inline []byte
	var o object
	err = queryOne(f.ctx, f.store.db.reader(), func(row *sql.Rows) error { return row.Scan(&inline, &o.size, &o.name, &o.inBucket) },
		locateQueries[f.role], f.id, f.offset+1, PieceBytes)
	switch {
	case err != nil:
	case o.size == 0 && f.role == roleDocument:
		err = ErrNotFound
	case o.size == 0:
		err = f.whyEmpty()
	case o.name == "":
		f.body = io.NopCloser(bytes.NewReader(inline))
	default:
		var place objectStore
		if place, err = f.store.placeOf(o); err == nil {
			f.body, err = place.Open(f.ctx, o.name, f.offset)
		}
	}
	return o.size, err
}

func (f *File) whyEmpty() error {
	status, err := queryValue[Status](f.ctx, f.store.db.reader(), `SELECT status FROM evidence WHERE id = $1`, f.id)
	if status == Erased {
		return ErrErased
	}
	return cmp.Or(err, fs.ErrNotExist)
}

func (f *File) Read(p []byte) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil || len(p) == 0 {
		return 0, f.err
	}
	if f.offset >= f.size {
		return 0, io.EOF
	}
	if f.offset == 0 && f.digest != nil {
		f.hash = sha256.New()
	}
	n, f.err = f.readSome(p)
	if f.offset += int64(n); f.hash != nil {
		f.hash.Write(p[:n])
		if f.offset >= f.size && !bytes.Equal(f.hash.Sum(nil), f.digest) || f.offset > f.size {
			n, f.err = 0, errDamaged
		}
	}
	return n, f.err
}

// readSome looks for the file anew when the body ends or breaks, and once more if it was moved just then.
func (f *File) readSome(p []byte) (n int, err error) {
	for range 3 {
		if f.body == nil {
			if _, err = f.open(); errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return 0, err
			}
		}
		if n, err = f.body.Read(p); n > 0 {
			return n, nil
		}
		f.closeBody()
	}
	if err == nil || errors.Is(err, io.EOF) {
		return 0, errDamaged
	}
	return 0, err
}

// Seek does no I/O.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	offset += [...]int64{io.SeekStart: 0, io.SeekCurrent: f.offset, io.SeekEnd: f.size}[whence]
	if offset < 0 {
		return 0, os.ErrInvalid
	}
	f.closeBody()
	f.offset, f.hash = offset, nil
	return offset, nil
}

// Close returns the error that ended reading, if one did.
func (f *File) Close() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closeBody()
	err, f.err = f.err, os.ErrClosed
	return err
}

func (f *File) closeBody() {
	if f.body != nil {
		_ = f.body.Close() // it was only read
		f.body = nil
	}
}
