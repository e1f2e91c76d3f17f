package transfer

import (
	"errors"
	"io"
	"net/http"
	"time"
)

const (
	// Grace is how long a transfer may stall, and how long it has before its pace is judged.
	Grace = 10 * time.Second

	// The least bytes a second. A poor line is good enough, except while its memory keeps another client waiting.
	patientRate = 4 << 10
	hurriedRate = 1 << 20

	writeChunk = 128 << 10
)

// pace sets a connection's deadlines as a transfer goes.
type pace struct {
	hold  *Hold
	start time.Time
	moved int64
}

// deadline is when the next step must be done. It may be in the past.
func (p *pace) deadline(longestStep time.Duration) time.Time {
	rate := int64(patientRate)
	if p.hold.othersWait() {
		rate = hurriedRate
	}
	earned := time.Duration(p.moved) * time.Second / time.Duration(rate)
	return time.Now().Add(min(longestStep, Grace+earned-time.Since(p.start)))
}

// Reader returns the request's body, failing once the caller stalls or falls behind.
func Reader(w http.ResponseWriter, r *http.Request) io.Reader { return newReader(w, r, &Hold{}) }

func newReader(w http.ResponseWriter, r *http.Request, hold *Hold) *reader {
	return &reader{body: r.Body, conn: http.NewResponseController(w), pace: pace{hold: hold, start: time.Now()}}
}

type reader struct {
	pace
	body io.Reader
	conn *http.ResponseController
	done bool
}

func (r *reader) Read(p []byte) (int, error) {
	// After the body's end net/http watches the connection, and a deadline would cancel the request.
	if r.done {
		return 0, io.EOF
	}
	_ = r.conn.SetReadDeadline(r.deadline(Grace)) // on a closed connection the read fails too
	n, err := r.body.Read(p)
	r.moved += int64(n)
	r.done = errors.Is(err, io.EOF)
	return n, err
}

// Writer returns w, failing once the caller stalls or falls behind.
func Writer(w http.ResponseWriter) io.Writer { return new(Hold).Writer(w) }

// Writer is like the function, for a body that takes h's memory.
func (h *Hold) Writer(w http.ResponseWriter) io.Writer {
	return &writer{w: w, conn: http.NewResponseController(w), pace: pace{hold: h, start: time.Now()}}
}

type writer struct {
	pace
	w    io.Writer
	conn *http.ResponseController
}

func (w *writer) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		// The kernel wakes a writer only when much of its buffer is free, so a slow reader shows in long steps.
		_ = w.conn.SetWriteDeadline(w.deadline(3 * Grace)) // on a closed connection the write fails too
		var n int
		n, err = w.w.Write(p[written:min(len(p), written+writeChunk)])
		written += n
		w.moved += int64(n)
	}
	return written, err
}
