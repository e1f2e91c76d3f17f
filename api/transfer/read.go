package transfer

import (
	"errors"
	"io"
	"net/http"
	"time"
)

var (
	// ErrTooLarge means that the body is larger than the budget's largest.
	ErrTooLarge = errors.New("the body is too large")
	// ErrIncomplete means that the caller stalled, fell behind or left.
	ErrIncomplete = errors.New("the body did not arrive whole")
)

// Read returns the request's whole body. The caller releases hold when it is done with it, also after an error.
func (b *Budget) Read(w http.ResponseWriter, r *http.Request, client string, hold *Hold) (body []byte, err error) {
	largest := b.large.shares.Allowance
	size := r.ContentLength
	if size > largest {
		return nil, ErrTooLarge
	}
	paced := newReader(w, r, hold)
	if size < 0 {
		// A body of unknown length is either small or, until it has ended, as large as can be.
		if body, err = readUpTo(paced, nil, freeBytes); !errors.Is(err, ErrTooLarge) {
			return body, err
		}
		size = largest
	}
	if *hold, err = b.Reserve(r.Context(), client, size); err != nil {
		return nil, err
	}
	if r.ContentLength >= 0 {
		body = make([]byte, 0, size+1)
	}
	paced.start = time.Now() // the wait was not the caller's doing
	body, err = readUpTo(paced, body, size)
	hold.shrink(int64(len(body)))
	if err == nil && hold.size > SmallBytes {
		if b.parsing.Acquire(r.Context(), hold.size) != nil {
			return nil, ErrIncomplete
		}
		hold.parsing = b.parsing
	}
	return body, err
}

// readUpTo appends the rest of r to body. With ErrTooLarge it returns what it has read.
func readUpTo(r io.Reader, body []byte, limit int64) ([]byte, error) {
	for {
		if len(body) == cap(body) {
			body = append(make([]byte, 0, min(max(4096, 2*int64(len(body))), limit+1)), body...)
		}
		n, err := r.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		switch {
		case int64(len(body)) > limit:
			return body, ErrTooLarge
		case errors.Is(err, io.EOF):
			return body, nil
		case err != nil:
			return nil, ErrIncomplete
		}
	}
}

// Linger sends the answer and then discards what is left of a large body, for a short while. Many HTTP clients read
// nothing until they have sent everything; closing on them at once would turn a 413 or a 429 into a reset connection.
func Linger(w http.ResponseWriter, r *http.Request) {
	if 0 <= r.ContentLength && r.ContentLength <= freeBytes {
		return // net/http discards it and keeps the connection
	}
	conn := http.NewResponseController(w)
	if conn.SetReadDeadline(time.Now().Add(Grace/2)) == nil && conn.Flush() == nil {
		_, _ = io.Copy(io.Discard, r.Body) // the answer is out; how the caller stops does not matter
	}
}
