package client_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/client"
)

func TestCallingAgainRepeatsAnUnsettledKey(t *testing.T) {
	scripted(t, nil, func(t *testing.T, c *client.Client, service *script) {
		send := func(answer reply, document client.Document, options ...client.Option) (key string, unsettled *client.UnsettledError) {
			service.replies = []reply{answer}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := c.Issue(ctx, document, options...)
			unsettled, _ = errors.AsType[*client.UnsettledError](err)
			return service.requests[len(service.requests)-1].Header.Get(wire.HeaderIdempotencyKey), unsettled
		}
		keyOf := func(answer reply, document client.Document, options ...client.Option) string {
			key, _ := send(answer, document, options...)
			return key
		}

		first := keyOf(lost, consent)
		assert.NotEqual(t, first, keyOf(created, client.Document{Title: "Another"}))
		assert.Equal(t, `"mine"`, keyOf(created, consent, client.WithKey("mine")))
		again, unsettled := send(problem(wire.CodeRateLimited, "30"), consent)
		assert.Equal(t, first, again)
		assert.NotNil(t, unsettled, "a refusal says nothing of the first call")
		assert.Equal(t, first, keyOf(created, consent))
		assert.NotEqual(t, first, keyOf(created, consent), "it is settled")

		second, unsettled := send(lost, consent)
		require.NotNil(t, unsettled)
		assert.Equal(t, second, keyOf(created, consent, client.WithKey(unsettled.Key)))
		assert.NotEqual(t, second, keyOf(created, consent), "it was settled by its key")

		third := keyOf(lost, consent)
		time.Sleep(2 * time.Hour)
		assert.NotEqual(t, third, keyOf(created, consent))
	})
}
