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
		each := Each{Allowance: 10}
		take := func(client string, amount int64) (func(), error) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return each.Take(ctx, client, amount)
		}
		giveBack, err := take("busy", 1000)
		require.NoError(t, err, "more than the allowance could otherwise never be had")
		_, err = take("busy", 1)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		_, err = take("other", 10)
		require.NoError(t, err)
		giveBack()
		_, err = take("busy", 10)
		require.NoError(t, err)
	})
}
