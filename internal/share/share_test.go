package share

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAClientWaitsOnlyForItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		each := Each{Allowance: 2}
		take := func(client string) (func(), error) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return each.Take(ctx, client)
		}
		require.True(t, each.Of("busy").TryAcquire(1))
		giveBack, err := take("busy")
		require.NoError(t, err)
		_, err = take("busy")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		_, err = take("other")
		require.NoError(t, err)
		giveBack()
		_, err = take("busy")
		require.NoError(t, err)
	})
}
