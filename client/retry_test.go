package client_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/client"
)

// reply is a scripted answer. One without a status is lost on the way.
type reply struct {
	status int
	body   string
	header http.Header
}

var (
	lost    = reply{}
	created = reply{status: 201, body: `{"charged":1,"results":[{"id":"e1","status":"completed"}]}`}
	consent = client.Document{Title: "Consent"}
)

func problem(code wire.Code, retryAfter string) reply {
	return reply{code.Kind().Status, fmt.Sprintf(`{"code":%q,"detail":"advice"}`, code), http.Header{"Retry-After": {retryAfter}}}
}

// script stands for the service. It gives tokens, and answers every other request in turn; the last reply stays.
type script struct {
	sync.Mutex
	replies, tokenReplies []reply
	tokens                int
	requests              []*http.Request
	times                 []time.Time
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	s.Lock()
	defer s.Unlock()
	var next reply
	switch {
	case r.URL.Path != wire.PathToken:
		next = s.replies[min(len(s.requests), len(s.replies)-1)]
		s.requests, s.times = append(s.requests, r), append(s.times, time.Now())
	case len(s.tokenReplies) > 0:
		next, s.tokenReplies = s.tokenReplies[0], s.tokenReplies[1:]
	default:
		s.tokens++
		next = reply{status: 200, body: fmt.Sprintf(`{"access_token":"t%d","expires_in":3600}`, s.tokens)}
	}
	if next.status == 0 {
		return nil, errors.New("connection reset")
	}
	return &http.Response{StatusCode: next.status, Header: next.header, Body: io.NopCloser(strings.NewReader(next.body))}, nil
}

// scripted runs a test on a fake clock, with a client that talks to these replies.
func scripted(t *testing.T, replies []reply, test func(*testing.T, *client.Client, *script)) {
	synctest.Test(t, func(t *testing.T) {
		service := &script{replies: replies}
		c, err := client.New(client.Config{
			URL: "https://evidence.example.com/", ClientID: "id", ClientSecret: "secret", HTTPClient: &http.Client{Transport: service},
		})
		require.NoError(t, err)
		test(t, c, service)
	})
}

func TestACallKeepsItsKeyThroughEveryTransientError(t *testing.T) {
	replies := []reply{
		lost, {status: 502, body: "<html>"}, {status: 201, body: `{"results":[`}, {status: 201, body: `{}`},
		problem(wire.CodeInvalidToken, ""), problem(wire.CodeRateLimited, "1"), problem(wire.CodeUnavailable, "1"),
		problem(wire.CodeOutcomeUnknown, ""), problem(wire.CodeInProgress, "1"), problem(wire.CodeInternal, ""),
		problem(wire.CodeIncompleteBody, ""), created,
	}
	scripted(t, replies, func(t *testing.T, c *client.Client, service *script) {
		answer, err := c.Issue(t.Context(), consent)
		require.NoError(t, err)
		assert.Equal(t, "e1", answer.Results[0].ID)
		require.Len(t, service.requests, len(replies))
		key := service.requests[0].Header.Get(wire.HeaderIdempotencyKey)
		for _, request := range service.requests {
			assert.Equal(t, key, request.Header.Get(wire.HeaderIdempotencyKey))
		}
		assert.Equal(t, 2, service.tokens, "one more after the 401")

		_, err = c.Issue(t.Context(), consent)
		require.NoError(t, err)
		assert.NotEqual(t, key, service.requests[len(replies)].Header.Get(wire.HeaderIdempotencyKey))
	})
}

func TestRetryAfterIsObeyedWithJitter(t *testing.T) {
	waits := map[time.Duration]bool{}
	for range 10 {
		scripted(t, []reply{problem(wire.CodeRateLimited, "40"), created}, func(t *testing.T, c *client.Client, service *script) {
			_, err := c.Issue(t.Context(), consent)
			require.NoError(t, err)
			wait := service.times[1].Sub(service.times[0])
			assert.True(t, wait >= 40*time.Second && wait < 43*time.Second, wait)
			waits[wait] = true
		})
	}
	assert.Greater(t, len(waits), 5)
}

func TestAWaitPastTheDeadlineIsNotBegun(t *testing.T) {
	scripted(t, []reply{problem(wire.CodeRateLimited, "40")}, func(t *testing.T, c *client.Client, _ *script) {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		start := time.Now()
		_, err := c.Issue(ctx, consent)
		assert.Zero(t, time.Since(start))
		assert.ErrorIs(t, err, client.ErrRateLimited)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		var apiErr *client.Error
		require.ErrorAs(t, err, &apiErr)
		assert.Equal(t, 40*time.Second, apiErr.RetryAfter)
		assert.NotErrorAs(t, err, new(*client.UnsettledError))
	})
}

func TestAttemptsAndTimeAreBounded(t *testing.T) {
	scripted(t, []reply{problem(wire.CodeUnavailable, "1")}, func(t *testing.T, c *client.Client, service *script) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, err := c.Issue(ctx, consent)
		assert.ErrorContains(t, err, "gave up after attempt 20")
		assert.Len(t, service.requests, 20)
	})
	scripted(t, []reply{problem(wire.CodeRateLimited, "60")}, func(t *testing.T, c *client.Client, _ *script) {
		start := time.Now()
		_, err := c.Issue(t.Context(), consent)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.InDelta(t, 4.5, time.Since(start).Minutes(), 0.5)
	})
	scripted(t, []reply{problem(wire.CodeEvidenceFailed, "")}, func(t *testing.T, c *client.Client, service *script) {
		_, err := c.Issue(t.Context(), consent)
		assert.ErrorIs(t, err, client.ErrFailed)
		assert.Len(t, service.requests, 3)
	})
}

func TestACallThatMayHaveBeenAcceptedGivesItsKey(t *testing.T) {
	timedOut := reply{status: 504, body: `{"code":"outcome_unknown","ids":["e1"]}`}
	for _, first := range []reply{lost, timedOut} {
		scripted(t, []reply{first, problem(wire.CodeRateLimited, "600")}, func(t *testing.T, c *client.Client, service *script) {
			_, err := c.Issue(t.Context(), consent)
			var unsettled *client.UnsettledError
			require.ErrorAs(t, err, &unsettled)
			assert.Equal(t, `"`+unsettled.Key+`"`, service.requests[0].Header.Get(wire.HeaderIdempotencyKey))
			if first.status != 0 {
				assert.Equal(t, []string{"e1"}, unsettled.IDs)
			}
		})
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	scripted(t, []reply{problem(wire.CodeInProgress, "30")}, func(t *testing.T, c *client.Client, _ *script) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		_, err := c.Issue(ctx, consent)
		assert.ErrorIs(t, err, context.Canceled)
		assert.ErrorAs(t, err, new(*client.UnsettledError))
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	moved := reply{status: 301, header: http.Header{"Location": {"https://www.example.com/api/v1/evidence"}}}
	scripted(t, []reply{moved, created}, func(t *testing.T, c *client.Client, service *script) {
		_, err := c.Issue(t.Context(), consent)
		assert.ErrorContains(t, err, "301: Moved Permanently: the service's URL may be that of https://www.example.com")
		assert.Len(t, service.requests, 1)
	})
}

func TestOneTokenIsSharedAndRenewedBeforeItEnds(t *testing.T) {
	scripted(t, []reply{created}, func(t *testing.T, c *client.Client, service *script) {
		service.tokenReplies = []reply{lost, problem(wire.CodeRateLimited, "5")}
		for round, pause := range []time.Duration{0, 50 * time.Minute, 5 * time.Minute} {
			time.Sleep(pause)
			var calls sync.WaitGroup
			for range 20 {
				calls.Go(func() {
					_, err := c.Issue(t.Context(), consent)
					assert.NoError(t, err)
				})
			}
			calls.Wait()
			assert.Equal(t, 1+round/2, service.tokens)
		}
	})
}

func TestADamagedPDFIsFetchedAgain(t *testing.T) {
	digest := http.Header{"Etag": {fmt.Sprintf(`W/"%x"`, sha256.Sum256([]byte("%PDF whole")))}}
	replies := []reply{problem(wire.CodeInProgress, "1"), {200, "%PDF", digest}, {200, "%PDF whole", digest}}
	scripted(t, replies, func(t *testing.T, c *client.Client, _ *script) {
		pdf, err := c.PDF(t.Context(), "e1")
		require.NoError(t, err)
		assert.Equal(t, "%PDF whole", string(pdf))
	})
}

func TestWaitEndsWithTheEvidenceOrTheTime(t *testing.T) {
	status := func(status wire.Status) reply { return reply{status: 200, body: fmt.Sprintf(`{"status":%q}`, status)} }
	for last, want := range map[wire.Status]error{wire.Completed: nil, wire.Failed: client.ErrFailed, wire.Pending: client.ErrPending} {
		scripted(t, []reply{status(wire.Pending), status(last)}, func(t *testing.T, c *client.Client, _ *script) {
			result, err := c.Wait(t.Context(), "e1")
			assert.ErrorIs(t, err, want)
			assert.Equal(t, last, result.Status)
		})
	}
}
