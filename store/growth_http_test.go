package store_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/client"
	"vidimus/service"
	"vidimus/service/servicetest"
	"vidimus/store"
)

// BenchmarkGrowth compares each operation on a million evidence rows and on a thousand: the listings by tag over HTTP,
// and the rest as SQL.
func BenchmarkGrowth(b *testing.B) {
	for _, sizes := range store.GrowOnBoth(b) {
		compareListings(b, sizes)
		store.CompareGrowth(b, sizes, store.GrowthOperations)
	}
}

func compareListings(b *testing.B, sizes [2]*store.Grown) {
	callers := map[*store.Grown]*client.Client{}
	for _, g := range sizes {
		front := servicetest.Start(b, service.Config{DataDir: g.Dir, Database: g.URL, Now: func() time.Time { return g.End }})
		defer func() { require.NoError(b, front.Stop()) }()
		_, err := front.Store.SetClient(b.Context(), "shop", servicetest.Unlimited())
		require.NoError(b, err)
		callers[g], err = client.New(client.Config{URL: front.URL, ClientID: g.ClientID, ClientSecret: g.Secret})
		require.NoError(b, err)
	}
	listing := func(name string, common ...string) store.GrowthOperation {
		return store.GrowthOperation{Name: name, Run: func(ctx context.Context, g *store.Grown, row int) error {
			found := 0
			for _, err := range callers[g].List(ctx, client.Filter{Tags: append(common, store.PersonOf(row))}) {
				if found++; err != nil {
					return err
				}
			}
			if found != store.RowsPerPerson {
				return fmt.Errorf("the listing has %d results", found)
			}
			return nil
		}}
	}
	store.CompareGrowth(b, sizes, []store.GrowthOperation{listing("tag"), listing("two tags", store.CommonTag)})
}
