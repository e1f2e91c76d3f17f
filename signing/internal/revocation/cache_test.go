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
		get := func(key string, refresh bool) int {
			value, err := c.get(t.Context(), key, refresh, func(context.Context) (int, time.Time, error) {
				loads++
				return loads, time.Now().Add(time.Hour), failure
			})
			if err != nil {
				return -1
			}
			return value
		}
		require.Equal(t, 1, get("a", false))
		time.Sleep(time.Hour - time.Second)
		require.Equal(t, 1, get("a", false))
		time.Sleep(time.Second)
		require.Equal(t, 2, get("a", false))
		require.Equal(t, 3, get("a", true))

		failure = errors.New("unavailable")
		require.Equal(t, -1, get("a", true))
		require.Equal(t, 3, get("a", false), "a failed refresh leaves a value that is still current")
		time.Sleep(time.Hour)
		require.Equal(t, -1, get("a", false), "an expired value is never used")
		failure = nil
		require.Equal(t, -1, get("a", false))
		time.Sleep(failureTTL)
		require.Equal(t, 6, get("a", false))

		for i := range 3 * maxCached {
			get(strconv.Itoa(i), false)
		}
		require.LessOrEqual(t, len(c.entries), maxCached)
	})
}
