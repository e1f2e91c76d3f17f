package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATokenLivesAnHourAndSeesNewSettings(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		token, err := f.token(f.secret, noon)
		require.NoError(t, err)
		changed, err := f.SetClient(ctx, "shop", Settings{Evidence: new(5), Logo: new([]byte("logo"))})
		require.NoError(t, err)
		assert.Equal(t, []int{DefaultStandard, 5}, []int{changed.Standard, changed.Evidence})

		client, _, err := f.ClientByToken(ctx, token, noon.Add(time.Hour-time.Second))
		require.NoError(t, err)
		assert.Equal(t, changed, client)
		_, _, err = f.ClientByToken(ctx, token, noon.Add(time.Hour))
		require.ErrorIs(t, err, ErrNotFound)

		changed, err = f.SetClient(ctx, "shop", Settings{Logo: new([]byte{})})
		require.NoError(t, err)
		assert.Nil(t, changed.LogoDigest)
	})
}

func TestRotatingAndDisablingEndTokensForGood(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		before, err := f.token(f.secret, noon)
		require.NoError(t, err)
		_, secret, err := f.RotateSecret(ctx, "shop")
		require.NoError(t, err)
		_, _, err = f.ClientByToken(ctx, before, noon)
		require.ErrorIs(t, err, ErrNotFound)
		_, err = f.token(f.secret, noon)
		require.ErrorIs(t, err, ErrNotFound)

		after, err := f.token(secret, noon)
		require.NoError(t, err)
		_, err = f.SetClient(ctx, "shop", Settings{Disabled: new(true)})
		require.NoError(t, err)
		_, err = f.token(secret, noon)
		require.ErrorIs(t, err, ErrNotFound)

		_, err = f.SetClient(ctx, "shop", Settings{Disabled: new(false)})
		require.NoError(t, err)
		_, _, err = f.ClientByToken(ctx, after, noon)
		require.ErrorIs(t, err, ErrNotFound)
		_, err = f.token(secret, noon)
		require.NoError(t, err)
	})
}

func TestUnknownAndRepeatedNames(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		_, _, err := f.AddClient(ctx, "shop", Settings{})
		require.ErrorIs(t, err, ErrNameTaken)
		_, err = f.SetClient(ctx, "nobody", Settings{})
		require.ErrorIs(t, err, ErrNotFound)
		_, _, err = f.RotateSecret(ctx, "nobody")
		require.ErrorIs(t, err, ErrNotFound)
		_, err = f.GrantBySecret(ctx, "\x00\xff", "")
		require.ErrorIs(t, err, ErrNotFound)
	})
}
