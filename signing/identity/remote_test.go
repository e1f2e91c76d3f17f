package identity

import (
	"context"
	"crypto"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// silentKey answers only when its test ends, whatever its context says.
type silentKey struct {
	RemoteKey
	end <-chan struct{}
}

func (k silentKey) Sign(context.Context, []byte, crypto.Hash) ([]byte, error) {
	<-k.end
	return nil, nil
}

func TestTheWaitForARemoteKeyEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		id := Identity{Key: checkedKey{RemoteKey: silentKey{end: t.Context().Done()}}}
		for patience, waited := range map[time.Duration]time.Duration{time.Second: time.Second, time.Hour: signTimeout} {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			start := time.Now()
			_, err := id.KeyWithin(ctx).Sign(nil, nil, crypto.SHA256)
			cancel()
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.Equal(t, waited, time.Since(start))
		}
	})
}
