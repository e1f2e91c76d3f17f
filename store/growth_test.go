package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// Grown is a record of one client's calls, each with a key and a reference of its own, over a month. Each has a
// person's tag and the tag that all have, and is due in a later year, in an order that is scattered over the record.
type Grown struct {
	*fixture
	rows, expired int

	Dir, URL, ClientID, Secret string
	End                        time.Time
}

// The tags of a grown record.
const (
	CommonTag     = "kind:consent"
	RowsPerPerson = 10
)

func PersonOf(row int) string { return fmt.Sprint("person:", row/RowsPerPerson) }

func newGrown(f *fixture, rows int) *Grown {
	return &Grown{fixture: f, rows: rows, Dir: f.dir, URL: f.url, ClientID: f.client.ID, Secret: f.secret, End: noon.AddDate(0, 0, 30)}
}

func (g *Grown) timeOf(row int) time.Time {
	return noon.Add(30 * 24 * time.Hour / time.Duration(g.rows) * time.Duration(row))
}

func (g *Grown) dueAt(turn int) time.Time { return g.timeOf(turn).AddDate(1, 0, 0) }

// grow fills the record through Accept and Commit, a thousand calls to a transaction. Its PDFs are a few bytes each.
func grow(b *testing.B, rows int) *Grown {
	g, ctx := newGrown(newFixture(b, ""), rows), b.Context()
	const step = 1000
	for first := 0; first < rows; first += step {
		require.NoError(b, g.db.write(ctx, func(tx session) error {
			inside := Store{db: joined{tx: tx}}
			for row := first; row < first+step; row++ {
				call, submissions := g.draft(fmt.Sprint("key-", row), g.timeOf(row), fmt.Sprint("matter-", row))
				submissions[0].Tags, submissions[0].EraseAfter = []string{CommonTag, PersonOf(row)}, g.dueAt(row*7919%rows)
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

type GrowthOperation struct {
	Name string
	Run  func(ctx context.Context, g *Grown, row int) error
}

var GrowthOperations = []GrowthOperation{
	{"replay", func(ctx context.Context, g *Grown, row int) error {
		call, err := g.CallByKey(ctx, NewKey(g.client.ID, fmt.Sprint("key-", row)), noon)
		if err == nil {
			_, err = g.Evidence(ctx, g.client.ID, call.Items[0].ID)
		}
		return err
	}},
	{"page", func(ctx context.Context, g *Grown, row int) error {
		page, err := g.List(ctx, Query{ClientID: g.client.ID, Until: g.timeOf(max(row, 501)), Limit: 500})
		require.Len(g.t, page.Items, 500)
		return err
	}},
	{"reference", func(ctx context.Context, g *Grown, row int) error {
		page, err := g.List(ctx, Query{ClientID: g.client.ID, Reference: fmt.Sprint("matter-", row), Limit: 500})
		require.Len(g.t, page.Items, 1)
		return err
	}},
	{"usage", func(ctx context.Context, g *Grown, _ int) error {
		_, err := g.Usage(ctx, g.client.ID, time.Time{}, time.Time{})
		return err
	}},
	// Last, since they change rows.
	{"sweep", func(ctx context.Context, g *Grown, _ int) error {
		erased := 0
		err := g.Expire(ctx, g.dueAt(g.expired), time.Now, func(Expired) { erased++ })
		require.NoError(g.t, err)
		require.Equal(g.t, 1, erased)
		g.expired++
		return nil
	}},
	{"call", func(ctx context.Context, g *Grown, _ int) error {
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

// GrowOnBoth returns a thousand rows and a million, on SQLite and on PostgreSQL.
func GrowOnBoth(b *testing.B) [2][2]*Grown {
	embedded := [2]*Grown{grow(b, 1000), grow(b, 1_000_000)}
	var shared [2]*Grown
	for n, g := range embedded {
		target := &fixture{t: b, url: testenv.Database(b), client: g.client, secret: g.secret}
		target.Store = target.open()
		_, err := Transfer(b.Context(), g.Store, target.Store, noProgress)
		require.NoError(b, err)
		require.NoError(b, os.Remove(g.path(movedName))) // both are measured
		shared[n] = newGrown(target, g.rows)
	}
	return [2][2]*Grown{embedded, shared}
}

// CompareGrowth prints the medians of operations on random rows, with the two sizes taking turns.
// Each is timed twice: the first may have to read its pages from the disk, and the second finds them in memory.
func CompareGrowth(b *testing.B, sizes [2]*Grown, operations []GrowthOperation) {
	name := map[bool]string{true: "SQLite", false: "PostgreSQL"}[sizes[0].URL == ""]
	for _, operation := range operations {
		var took [2][2][]time.Duration
		for range 300 {
			for n, g := range sizes {
				row := mathrand.N(g.rows)
				for try := range took {
					start := time.Now()
					require.NoError(b, operation.Run(b.Context(), g, row))
					took[try][n] = append(took[try][n], time.Since(start))
				}
			}
		}
		for try, label := range []string{"first", "again"} {
			small, large := median(took[try][0]), median(took[try][1])
			fmt.Printf("%-10s %-9s %s %8v %8v  %.2fx\n", name, operation.Name, label, small, large, float64(large)/float64(small))
		}
	}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2].Round(time.Microsecond)
}
