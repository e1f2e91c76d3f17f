package transfer

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const size = 4 << 20

// trickle yields so many bytes at each interval.
type trickle struct {
	bytes    int
	interval time.Duration
}

func (s trickle) Read(p []byte) (int, error) {
	time.Sleep(s.interval)
	return min(s.bytes, len(p)), nil
}

func TestSlowSenders(t *testing.T) {
	for name, test := range map[string]struct {
		body io.Reader
		cut  bool
	}{
		"a poor line is good enough":    {body: trickle{16 << 10, time.Second}},
		"a stalled one is cut":          {body: trickle{16 << 10, time.Minute}, cut: true},
		"and so is a byte now and then": {body: trickle{1, time.Second}, cut: true},
		"even after a quick start":      {body: io.MultiReader(io.LimitReader(trickle{size, 0}, size/2), trickle{1, time.Second}), cut: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := httptest.NewTestServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					body := Reader(w, r)
					time.Sleep(2 * Grace) // the server's own waiting is not held against the caller
					start := time.Now()
					n, err := io.Copy(io.Discard, body)
					if test.cut {
						assert.ErrorIs(t, err, ErrIncomplete)
						assert.InDelta(t, Grace, time.Since(start), float64(time.Second))
					} else {
						assert.EqualValues(t, size, n)
					}
				}))
				request, err := http.NewRequest(http.MethodPost, "http://example.com", io.NopCloser(io.LimitReader(test.body, size)))
				require.NoError(t, err)
				request.ContentLength = size
				response, err := server.Client().Do(request)
				if err == nil {
					response.Body.Close()
				}
				assert.True(t, err == nil || test.cut, "%v", err)
				time.Sleep(time.Hour) // the sender notices
			})
		})
	}
}

func TestAReaderThatStallsIsCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := Writer(stalled{httptest.NewRecorder(), new(time.Time)}).Write(make([]byte, size))
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, 30*time.Second, time.Since(start))
	})
}

// stalled is a connection whose buffers are full.
type stalled struct {
	http.ResponseWriter
	deadline *time.Time
}

func (s stalled) SetWriteDeadline(deadline time.Time) error {
	*s.deadline = deadline
	return nil
}

func (s stalled) Write([]byte) (int, error) {
	time.Sleep(time.Until(*s.deadline))
	return 0, context.DeadlineExceeded
}
