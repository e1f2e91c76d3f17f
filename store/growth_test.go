package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// grown is a record of one client's calls, each with a key and a reference of its own, over a month.
type grown struct {
	*fixture
	rows int
}

func (g grown) timeOf(row int) time.Time {
	return noon.Add(30 * 24 * time.Hour / time.Duration(g.rows) * time.Duration(row))
}

// grow fills the record through Accept and Commit, a thousand calls to a transaction. Its PDFs are a few bytes each.
func grow(b *testing.B, rows int) grown {
	g, ctx := grown{newFixture(b, ""), rows}, b.Context()
	const step = 1000
	for first := 0; first < rows; first += step {
		require.NoError(b, g.db.write(ctx, func(tx session) error {
			inside := Store{db: joined{tx: tx}}
			for row := first; row < first+step; row++ {
				call, submissions := g.draft(fmt.Sprint("key-", row), g.timeOf(row), fmt.Sprint("matter-", row))
				done := settlement(call, g.timeOf(row))
				done.Notify = false
				if err := errors.Join(inside.Accept(ctx, call, submissions, done.At), inside.Commit(ctx, done)); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	return g
}

// joined runs every change in a transaction that is already open.
type joined struct {
	database
	tx session
}

func (j joined) writeFor(ctx context.Context, _ clientWrite, change func(session) error) error {
	return j.write(ctx, change)
}

func (j joined) write(_ context.Context, change func(session) error) error { return change(j.tx) }

var growthOperations = []struct {
	name string
	run  func(ctx context.Context, g grown, row int) error
}{
	{"replay", func(ctx context.Context, g grown, row int) error {
		call, err := g.CallByKey(ctx, NewKey(g.client.ID, fmt.Sprint("key-", row)), noon)
		if err == nil {
			_, err = g.Evidence(ctx, g.client.ID, call.Items[0].ID)
		}
		return err
	}},
	{"page", func(ctx context.Context, g grown, row int) error {
		page, err := g.List(ctx, Query{ClientID: g.client.ID, Until: g.timeOf(max(row, 501)), Limit: 500})
		require.Len(g.t, page.Items, 500)
		return err
	}},
	{"reference", func(ctx context.Context, g grown, row int) error {
		page, err := g.List(ctx, Query{ClientID: g.client.ID, Reference: fmt.Sprint("matter-", row), Limit: 500})
		require.Len(g.t, page.Items, 1)
		return err
	}},
	{"usage", func(ctx context.Context, g grown, _ int) error {
		_, err := g.Usage(ctx, g.client.ID)
		return err
	}},
	// Last, since it adds rows.
	{"call", func(ctx context.Context, g grown, _ int) error {
		now := g.timeOf(g.rows)
		call, submissions := g.draft(rand.Text(), now, rand.Text())
		submissions[0].Document = make([]byte, 10<<10)
		_, unbound := g.CallByKey(ctx, call.Key, now)
		_, uncached := g.Cached(ctx, g.client.ID, submissions[0].Fingerprint)
		require.Equal(g.t, []error{ErrNotFound, ErrNotFound}, []error{unbound, uncached})
		done := Settlement{Call: call, At: now, Sealed: []*SealedPDF{sealed(submissions[0].ID, append(make([]byte, 70<<10), call.ID...), now)}}
		return errors.Join(g.Accept(ctx, call, submissions, now), g.Commit(ctx, done))
	}},
}

// BenchmarkGrowth compares the SQL of each operation on a million evidence rows and on a thousand.
func BenchmarkGrowth(b *testing.B) {
	embedded := [2]grown{grow(b, 1000), grow(b, 1_000_000)}
	var shared [2]grown
	for n, g := range embedded {
		target := &fixture{t: b, url: testenv.Database(b), client: g.client}
		target.Store = target.open()
		_, err := Transfer(b.Context(), g.Store, target.Store, noProgress)
		require.NoError(b, err)
		shared[n] = grown{target, g.rows}
	}
	compareGrowth(b, "SQLite", embedded)
	compareGrowth(b, "PostgreSQL", shared)
}

// compareGrowth prints the medians of operations on random rows, with the two sizes taking turns.
// Each is timed twice: the first may have to read its pages from the disk, and the second finds them in memory.
func compareGrowth(b *testing.B, name string, sizes [2]grown) {
	for _, operation := range growthOperations {
		var took [2][2][]time.Duration
		for range 300 {
			for n, g := range sizes {
				row := mathrand.N(g.rows)
				for try := range took {
					start := time.Now()
					require.NoError(b, operation.run(b.Context(), g, row))
					took[try][n] = append(took[try][n], time.Since(start))
				}
			}
		}
		for try, label := range []string{"first", "again"} {
			small, large := median(took[try][0]), median(took[try][1])
			fmt.Printf("%-10s %-9s %s %8v %8v  %.2fx\n", name, operation.name, label, small, large, float64(large)/float64(small))
		}
	}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2].Round(time.Microsecond)
}
