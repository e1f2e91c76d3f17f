package tsa

import (
	"context"
	"crypto"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/signing/internal/fetch"
)

func clientOf(t *testing.T, answer func(address string) error, addresses ...string) *Client {
	c, err := New(addresses, "")
	require.NoError(t, err)
	c.send = func(_ context.Context, address, _ string, _ []byte) ([]byte, error) { return nil, answer(address) }
	return c
}

func stamp(t *testing.T, c *Client) error {
	_, err := c.Stamp(t.Context(), crypto.SHA256, make([]byte, 32), nil)
	return err
}

func TestEachServerIsTriedBeforeAnyIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked []string
		c := clientOf(t, func(address string) error {
			asked = append(asked, address)
			time.Sleep(requestTimeout)
			return errors.New("timed out")
		}, "http://a", "http://b", "http://c")
		require.ErrorContains(t, stamp(t, c), "c: timed out")
		require.Equal(t, []string{"http://a", "http://b", "http://c"}, asked)
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var asked []time.Duration
		c := clientOf(t, func(string) error {
			asked = append(asked, time.Since(start))
			return &fetch.StatusError{Code: http.StatusTooManyRequests, RetryAfter: 4 * time.Second}
		}, "http://a")
		require.Error(t, stamp(t, c))
		require.Equal(t, []time.Duration{0, 4 * time.Second, 8 * time.Second}, asked)
	})
}

func TestDelaysGrowToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var last time.Time
		var delays []time.Duration
		c := clientOf(t, func(string) error {
			delays, last = append(delays, time.Since(last)), time.Now()
			return errors.New("refused")
		}, "http://a")
		for range 6 {
			require.Error(t, stamp(t, c))
		}
		require.InDelta(t, retryPolicy.First, delays[1], float64(retryPolicy.First/4))
		require.InDelta(t, retryPolicy.Max, delays[len(delays)-1], float64(retryPolicy.Max/4))
	})
}

func TestRequestsThatFailTogetherCountOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int64
		c := clientOf(t, func(string) error {
			asked.Add(1)
			time.Sleep(time.Millisecond)
			return errors.New("refused")
		}, "http://a")
		var all sync.WaitGroup
		for range 20 {
			all.Go(func() { _ = stamp(t, c) })
		}
		all.Wait()
		require.EqualValues(t, 20*triesPerServer, asked.Load())
		require.Equal(t, triesPerServer, c.servers[0].failures)
	})
}

func TestOneCallAtATimeTriesAFailingServerWhileAnotherIsHealthy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clientOf(t, nil, "http://a", "http://b")
		choice := func() string {
			next, _ := c.choose(nil)
			return next.host
		}
		c.servers[0].failed(time.Now(), errors.New("timed out"))
		require.Equal(t, "b", choice())
		time.Sleep(retryPolicy.First)
		require.Equal(t, []string{"a", "b", "b"}, []string{choice(), choice(), choice()})
		c.servers[0].answered(time.Now())
		require.Equal(t, []string{"a", "a"}, []string{choice(), choice()})
	})
}
