package store

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestOfManyFirstRootsOneIsTaken(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"", testenv.Database(t)} {
		f, ctx := newFixture(t, url), t.Context()
		ids := make([]string, 12)
		var fronts sync.WaitGroup
		for i := range ids {
			fronts.Go(func() {
				var err error
				assert.NoError(t, f.AddFirstRoot(ctx, []byte{byte(i)}))
				ids[i], err = f.InstallationID(ctx)
				assert.NoError(t, err)
			})
		}
		fronts.Wait()
		roots, err := f.AllRoots(ctx)
		require.NoError(t, err)
		require.Len(t, roots, 1)
		for _, id := range ids {
			assert.Equal(t, ids[0], id)
		}

		forgotten := Root{roots[0].Certificate, RootForgotten}
		require.NoError(t, f.SetRoot(ctx, forgotten))
		require.NoError(t, f.AddRoot(ctx, forgotten.Certificate))
		require.NoError(t, f.AddFirstRoot(ctx, []byte("another")))
		roots, err = f.AllRoots(ctx)
		require.NoError(t, err)
		assert.Equal(t, []Root{forgotten}, roots)
	}
}
