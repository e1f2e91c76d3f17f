package transfer

import (
	"bytes"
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

const largest = 4 * SmallBytes

func reserve(t *testing.T, budget *Budget, client string, size int64) *Hold {
	t.Helper()
	hold, err := budget.Reserve(t.Context(), client, size)
	require.NoError(t, err)
	return &hold
}

func TestAFullBudgetNamesWhoFilledIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(largest)
		holds := []*Hold{reserve(t, budget, "a", largest), reserve(t, budget, "b", largest), reserve(t, budget, "c", largest)}

		_, err := budget.Reserve(t.Context(), "a", largest)
		assert.ErrorIs(t, err, ErrShareFull)
		_, err = budget.Reserve(t.Context(), "d", largest)
		assert.ErrorIs(t, err, ErrBudgetFull)

		start := time.Now()
		holds = append(holds, reserve(t, budget, "a", SmallBytes), reserve(t, budget, "d", 100))
		assert.Zero(t, time.Since(start), "small bodies do not queue behind large ones")

		for _, hold := range holds {
			hold.Release()
			hold.Release()
		}
		for _, client := range []string{"a", "d"} {
			assert.True(t, budget.large.shares.Of(client).TryAcquire(largest))
		}
		assert.True(t, budget.large.pool.TryAcquire(3*largest))
	})
}

func TestOnlyBodiesThatWaitForOtherClientsAreAheadOfANewcomer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(largest)
		for n := range 32 {
			reserve(t, budget, string(rune('a'+n%4)), SmallBytes)
		}
		for _, client := range []string{"a", "b", "newcomer"} {
			go func() {
				_, err := budget.Reserve(t.Context(), client, SmallBytes)
				assert.Error(t, err)
			}()
		}
		synctest.Wait()
		assert.Equal(t, 1, budget.Ahead(SmallBytes))
		assert.Zero(t, budget.Ahead(freeBytes), "it waits for nothing")
		time.Sleep(maxWait + time.Second)
		assert.Zero(t, budget.Ahead(SmallBytes))
	})
}

func TestAFloodDelaysAnotherClientByOneTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(largest)
		ctx, stop := context.WithCancel(t.Context())
		for i := range 200 {
			go func() {
				if hold, err := budget.Reserve(ctx, string(rune('a'+i%3)), largest); err == nil {
					time.Sleep(time.Second)
					hold.Release()
				}
			}()
		}
		synctest.Wait()
		start := time.Now()
		reserve(t, budget, "quiet", largest).Release()
		assert.Equal(t, time.Second, time.Since(start))
		stop()
		time.Sleep(time.Second)
	})
}

// upload is what a server made of a request's body.
type upload struct {
	body []byte
	err  error
	took time.Duration
	held int64
}

func send(t *testing.T, budget *Budget, body io.Reader, length int64) upload {
	received := make(chan upload, 1)
	server := httptest.NewTestServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var hold Hold
		defer hold.Release()
		start := time.Now()
		body, err := budget.Read(w, r, "sender", &hold)
		received <- upload{body, err, time.Since(start), hold.size}
	}))
	request, err := http.NewRequest(http.MethodPost, "http://example.com", io.NopCloser(body))
	require.NoError(t, err)
	request.ContentLength = length
	if response, err := server.Client().Do(request); err == nil {
		response.Body.Close()
	}
	return <-received
}

func TestReadGivesTheWholeBodyAndHoldsNoMore(t *testing.T) {
	for _, size := range []int64{0, 1, freeBytes, freeBytes + 1, freeBytes + 2, SmallBytes + 1, largest, largest + 1} {
		content := bytes.Repeat([]byte("0123456"), int(size/7+1))[:size]
		for _, length := range []int64{size, -1} {
			got := send(t, NewBudget(largest), bytes.NewReader(content), length)
			if size > largest {
				assert.ErrorIs(t, got.err, ErrTooLarge)
				continue
			}
			require.NoError(t, got.err)
			assert.True(t, bytes.Equal(content, got.body), "size %d, Content-Length %d", size, length)
			assert.LessOrEqual(t, got.held, size)
		}
	}
}

func TestLargeBodiesArriveTogetherButAreParsedInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, read := NewBudget(largest), make(chan *Hold, 3)
		for client, size := range map[string]int{"a": largest, "b": largest, "small": SmallBytes} {
			go func() {
				var hold Hold
				_, err := budget.Read(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(make([]byte, size))), client, &hold)
				assert.NoError(t, err)
				read <- &hold
			}()
		}
		synctest.Wait()
		require.Len(t, read, 2)
		for range 3 {
			(<-read).Release()
		}
		assert.True(t, budget.parsing.TryAcquire(largest*3/2))
	})
}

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
	poorLine := trickle{16 << 10, time.Second}
	for name, test := range map[string]struct {
		line       trickle
		othersWait bool
		cut        bool
	}{
		"a poor line is good enough":     {line: poorLine},
		"unless it keeps others waiting": {line: poorLine, othersWait: true, cut: true},
		"a stalled one is cut":           {line: trickle{16 << 10, time.Minute}, cut: true},
		"and so is a byte now and then":  {line: trickle{1, time.Second}, cut: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				budget := NewBudget(largest)
				if test.othersWait {
					reserve(t, budget, "a", largest)
					reserve(t, budget, "b", largest)
					time.AfterFunc(time.Second, func() { reserve(t, budget, "c", largest) })
				}
				got := send(t, budget, io.LimitReader(test.line, largest), largest)
				if test.cut {
					assert.ErrorIs(t, got.err, ErrIncomplete)
					assert.InDelta(t, Grace, got.took, float64(time.Second))
				} else {
					assert.Len(t, got.body, largest)
				}
				time.Sleep(time.Hour) // the sender notices
			})
		})
	}
}

func TestAReaderThatStallsIsCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := Writer(stalled{httptest.NewRecorder(), new(time.Time)}).Write(make([]byte, SmallBytes))
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, Grace, time.Since(start))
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
