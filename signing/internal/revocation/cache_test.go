package revocation

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheCacheKeepsAValueUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cache[int]
		var loads int
		var failure error
		get := func(key string, mode mode) int {
			value, err := c.get(t.Context(), key, mode, func(context.Context) (int, time.Time, error) {
				loads++
				return loads, time.Now().Add(time.Hour), failure
			})
			if err != nil {
				return -1
			}
			return value
		}
		require.Equal(t, 1, get("a", whenExpired))
		time.Sleep(time.Hour - time.Second)
		require.Equal(t, 1, get("a", whenExpired))
		time.Sleep(time.Second)
		require.Equal(t, 2, get("a", whenExpired))
		require.Equal(t, 3, get("a", always))

		failure = errors.New("unavailable")
		require.Equal(t, -1, get("a", always))
		require.Equal(t, 3, get("a", whenExpired), "a failed refresh leaves a value that is still current")
		time.Sleep(time.Hour)
		require.Equal(t, -1, get("a", whenExpired), "an expired value is never used")
		failure = nil
		require.Equal(t, -1, get("a", whenExpired))
		time.Sleep(failureTTL)
		require.Equal(t, 6, get("a", whenExpired))

		for i := range 3 * maxCached {
			get(strconv.Itoa(i), whenExpired)
		}
		require.LessOrEqual(t, len(c.entries), maxCached)
	})
}

func TestARetryInTheBackgroundHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const slow = 15 * time.Second
		var c cache[int]
		failure := errors.New("timed out")
		get := func() (waited time.Duration, err error) {
			start, outcome := time.Now(), failure
			_, err = c.get(t.Context(), "a", retryInBackground, func(context.Context) (int, time.Time, error) {
				time.Sleep(slow)
				return 1, time.Now().Add(time.Hour), outcome
			})
			return time.Since(start), err
		}
		_, err := get()
		require.Error(t, err)

		failure = nil
		time.Sleep(failureTTL)
		waited, err := get()
		require.Error(t, err)
		require.Zero(t, waited)
		time.Sleep(slow + time.Second)
		require.True(t, c.holds("a"))

		time.Sleep(time.Hour)
		waited, err = get()
		require.NoError(t, err)
		require.Equal(t, slow, waited, "a value that merely expired is waited for")
	})
}
