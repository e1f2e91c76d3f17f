// Package transfer reads and writes HTTP bodies with deadlines that let a poor line through, but cut a caller that stalls.
package transfer

import (
	"errors"
	"io"
	"net/http"
	"time"
)

const (
	// Grace is how long an upload may stall.
	Grace = 10 * time.Second
	// The kernel wakes a writer only when much of its buffer is free, so a slow reader shows in long steps.
	writeGrace = 3 * Grace

	minBytesPerSecond = 4 << 10
	writeChunk        = 64 << 10
)

// ErrIncomplete means that the caller stalled, fell behind or left.
var ErrIncomplete = errors.New("the body did not arrive whole")

// allowance is how long the caller may still keep a transfer waiting. Waiting uses it up, and bytes earn it back.
type allowance struct{ left, most time.Duration }

// step runs one read or write under its deadline.
func (a *allowance) step(setDeadline func(time.Time) error, move func([]byte) (int, error), p []byte) (int, error) {
	start := time.Now()
	_ = setDeadline(start.Add(a.left)) // on a closed connection the step fails too
	n, err := move(p)
	a.left = min(a.most, a.left-time.Since(start)+time.Duration(n)*time.Second/minBytesPerSecond)
	return n, err
}

// Reader returns the request's body. It fails with ErrIncomplete.
func Reader(w http.ResponseWriter, r *http.Request) io.Reader {
	return &reader{body: r.Body, conn: http.NewResponseController(w), allowance: allowance{Grace, Grace}}
}

type reader struct {
	allowance
	body io.Reader
	conn *http.ResponseController
	done bool
}

func (r *reader) Read(p []byte) (int, error) {
	// After the body's end net/http watches the connection, and a deadline would cancel the request.
	if r.done {
		return 0, io.EOF
	}
	n, err := r.step(r.conn.SetReadDeadline, r.body.Read, p)
	if r.done = errors.Is(err, io.EOF); err != nil && !r.done {
		return n, ErrIncomplete
	}
	return n, err
}

// Writer returns w, failing once the caller stalls or falls behind.
func Writer(w http.ResponseWriter) io.Writer {
	return &writer{w: w, conn: http.NewResponseController(w), allowance: allowance{writeGrace, writeGrace}}
}

type writer struct {
	allowance
	w    io.Writer
	conn *http.ResponseController
}

func (w *writer) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = w.step(w.conn.SetWriteDeadline, w.w.Write, p[written:min(len(p), written+writeChunk)])
		written += n
	}
	return written, err
}

// Linger sends the answer and then discards what is left of a large body, for a short while. Many HTTP clients read
// nothing until they have sent everything; closing on them at once would turn a 413 or a 429 into a reset connection.
func Linger(w http.ResponseWriter, r *http.Request) {
	const discardedByServer = 32 << 10
	if 0 <= r.ContentLength && r.ContentLength <= discardedByServer {
		return
	}
	conn := http.NewResponseController(w)
	if conn.SetReadDeadline(time.Now().Add(Grace/2)) == nil && conn.Flush() == nil {
		_, _ = io.Copy(io.Discard, r.Body) // the answer is out; how the caller stops does not matter
	}
}
