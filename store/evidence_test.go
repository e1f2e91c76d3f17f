package store

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListingIsStableWhileEvidenceArrives(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.issue("early", noon, "0", "1", "2", "3", "4")
		var seen []string
		for query := (Query{ClientID: f.client.ID, Limit: 2}); ; {
			page, err := f.List(t.Context(), query)
			require.NoError(t, err)
			for _, item := range page.Items {
				seen = append(seen, item.Reference)
			}
			if query.Cursor = page.Next; page.Next == "" {
				break
			}
			f.issue(page.Next, noon, "new")
		}
		assert.Equal(t, []string{"4", "3", "2", "1", "0"}, seen)
	})
}

func TestListingByReferenceAndTime(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		awkward := "nul\x00'; --" + strings.Repeat("long ", 2000)
		for hour, reference := range []string{"a", awkward, "a"} {
			f.issue(fmt.Sprint(hour), time.Now().Truncate(time.Hour).Add(time.Duration(hour+1)*time.Hour), reference)
		}
		list := func(query Query) []Evidence {
			query.ClientID, query.Limit = f.client.ID, 10
			page, err := f.List(t.Context(), query)
			require.NoError(t, err)
			return page.Items
		}
		all := list(Query{})
		require.Len(t, all, 3)
		assert.Equal(t, awkward, all[1].Reference)
		assert.Equal(t, all[1:2], list(Query{Reference: awkward}))
		assert.Equal(t, []Evidence{all[0], all[2]}, list(Query{Reference: "a"}))
		assert.Equal(t, all[1:2], list(Query{Since: all[1].CreatedAt, Until: all[0].CreatedAt}))
		assert.Equal(t, all, list(Query{Since: time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC), Until: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}))

		_, err := f.List(t.Context(), Query{ClientID: f.client.ID, Limit: 1, Cursor: "nonsense"})
		require.ErrorIs(t, err, ErrBadCursor)
	})
}

func TestErasureKeepsTheDigestAndTheCharge(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		id, pending := f.issue("key", noon, "a").Items[0].ID, f.accept("pending", noon, "b").Items[0].ID
		want := f.evidence(id)
		require.ErrorIs(t, f.erase(pending), ErrPending)
		require.ErrorIs(t, f.Erase(ctx, "another client", id, time.Now, func(time.Time) {}), ErrNotFound)
		require.NoError(t, f.erase(id))
		require.NoError(t, f.erase(id))

		want.Status, want.Reference, want.Warnings, want.ErasedAt = Erased, "", nil, noon
		found, err := f.EvidenceByDigest(ctx, want.SHA256)
		require.NoError(t, err)
		assert.Equal(t, want, found)
		_, err = f.PDF(ctx, id)
		require.ErrorIs(t, err, ErrErased)
		_, err = f.Cached(ctx, f.client.ID, [32]byte(digest("document of a")))
		require.ErrorIs(t, err, ErrNotFound)
		assert.Equal(t, Tally{Documents: 1, Charged: 3}, f.total())
		assert.Empty(t, f.findings())
	})
}

// Rows of many sizes, settled and erased out of order, are what makes SQLite move rows and leave copies behind.
func TestErasureLeavesNothingInTheFiles(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	fact := func(n, most int) []byte { return bytes.Repeat(fmt.Appendf(nil, "<fact %03d>", n), 1+random.IntN(most)) }
	const count = 240
	calls := make([]*Call, count)
	for round := range slices.Chunk(random.Perm(count), 40) {
		for _, n := range round {
			var submissions []Submission
			calls[n], submissions = f.draft(string(fact(n, 1)), noon, string(fact(n, 5)))
			submissions[0].Document = fact(n, 1500)
			require.NoError(t, f.Accept(ctx, calls[n], submissions, noon))
		}
		for _, n := range slices.Sorted(slices.Values(round)) {
			pdf := sealed(calls[n].Items[0].ID, fact(n, 3000), noon)
			require.NoError(t, f.Commit(ctx, Settlement{Call: calls[n], Sealed: []*SealedPDF{pdf}, At: noon, Notify: true}))
		}
	}
	kept := map[string]bool{}
	for _, n := range random.Perm(count) {
		if n%4 == 0 {
			kept[string(fact(n, 1))] = true
		} else {
			require.NoError(t, f.erase(calls[n].Items[0].ID))
		}
	}

	files, err := filepath.Glob(filepath.Join(f.dir, "*"))
	require.NoError(t, err)
	found := map[string]bool{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`<fact \d{3}>`).FindAll(content, -1) {
			found[string(match)] = true
		}
	}
	assert.Equal(t, kept, found)
}

func TestErasuresThatShareAScrubAreEachGoneWhenAnswered(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	var erasers sync.WaitGroup
	for n := range 40 {
		fact := fmt.Appendf(nil, "<fact %03d>", n)
		call, submissions := f.draft(strconv.Itoa(n), noon, string(fact))
		erasers.Go(func() {
			id := submissions[0].ID
			assert.NoError(t, f.Accept(t.Context(), call, submissions, noon))
			assert.NoError(t, f.Commit(t.Context(), Settlement{Call: call, Sealed: []*SealedPDF{sealed(id, fact, noon)}, At: noon}))
			assert.NoError(t, f.erase(id))
			for _, name := range []string{FileName, FileName + "-wal"} {
				content, err := os.ReadFile(filepath.Join(f.dir, name))
				assert.NoError(t, err)
				assert.False(t, bytes.Contains(content, fact), "%s is in %s", fact, name)
			}
		})
	}
	erasers.Wait()
}

type writeRecorder struct {
	database
	last clientWrite
}

func (r *writeRecorder) writeFor(ctx context.Context, by clientWrite, change func(session) error) error {
	r.last = by
	return r.database.writeFor(ctx, by, change)
}

func TestAnErasureCountsAsItsClientsWriteOfItsPDF(t *testing.T) {
	f := newFixture(t, "")
	id := f.issue("key", noon, "order").Items[0].ID
	recorder := &writeRecorder{database: f.db}
	f.db = recorder
	require.NoError(t, f.erase(id))
	assert.Equal(t, clientWrite{flow: flow{erasing, f.client.ID}, bytes: f.evidence(id).Size}, recorder.last)
}

func TestIDsRiseAndTellTheirTime(t *testing.T) {
	var s Store
	first, second := s.NewID(noon), s.NewID(noon.Add(-time.Millisecond))
	assert.Less(t, first, second)
	assert.NotEqual(t, first[14:], second[14:])
	assert.Equal(t, noon, (&Submission{ID: first}).Evidence("").CreatedAt)
}
