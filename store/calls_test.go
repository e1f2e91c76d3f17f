package store

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneOfManyAttemptsBindsAKey(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		var bound atomic.Int32
		var attempts sync.WaitGroup
		for range 20 {
			attempts.Go(func() {
				call, submissions := f.draft("key", noon, "order-1")
				if err := f.Accept(t.Context(), call, submissions, noon); err == nil {
					bound.Add(1)
				} else {
					assert.ErrorIs(t, err, ErrKeyTaken)
				}
			})
		}
		attempts.Wait()
		assert.EqualValues(t, 1, bound.Load())
		page, err := f.List(t.Context(), Query{ClientID: f.client.ID, Limit: 50})
		require.NoError(t, err)
		assert.Len(t, page.Items, 1)
	})
}

func TestOnlyTheCurrentLeaseCommitsAndOnlyOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		stale := f.accept("key", noon, "a", "b")
		backlog, err := f.Backlog(ctx)
		require.NoError(t, err)
		require.Len(t, backlog, 1)
		current, err := f.TakeOver(ctx, backlog[0], "other front", "new lease")
		require.NoError(t, err)
		assert.Equal(t, 1, current.Takeovers)
		_, err = f.TakeOver(ctx, backlog[0], "third front", "late lease")
		require.ErrorIs(t, err, ErrLeaseLost)

		require.ErrorIs(t, f.Commit(ctx, settlement(stale, noon)), ErrLeaseLost)
		require.ErrorIs(t, f.Fail(ctx, settlement(stale, noon)), ErrLeaseLost)
		require.NoError(t, f.Commit(ctx, settlement(&current, noon)))
		require.ErrorIs(t, f.Commit(ctx, settlement(&current, noon)), ErrLeaseLost)

		pdf, err := f.PDF(ctx, current.Items[0].ID)
		require.NoError(t, err)
		assert.Contains(t, string(pdf), "new lease")
		assert.Equal(t, Tally{Documents: 2, Charged: 6}, f.total())
		assert.Empty(t, f.findings())
	})
}

func TestAFailedCallRunsAgainUnderItsIDs(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		call := f.accept("key", noon, "a")
		require.NoError(t, f.Fail(ctx, Settlement{Call: call, At: noon}))
		assert.Equal(t, Failed, f.evidence(call.Items[0].ID).Status)
		assert.Zero(t, f.total())

		call.Lease = "second"
		require.NoError(t, f.Reopen(ctx, call))
		require.ErrorIs(t, f.Reopen(ctx, call), ErrKeyTaken)
		document, err := f.Document(ctx, call.Items[0].ID)
		require.NoError(t, err)
		assert.Equal(t, "document of a", string(document))
		require.NoError(t, f.Commit(ctx, settlement(call, noon)))
		assert.Equal(t, Tally{Documents: 1, Charged: 3}, f.total())
	})
}

func TestAFailedCallWithAnErasedDocumentStaysFailed(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		call := f.accept("key", noon, "a", "b")
		require.NoError(t, f.Fail(t.Context(), Settlement{Call: call, At: noon}))
		require.NoError(t, f.erase(call.Items[1].ID))
		require.ErrorIs(t, f.Reopen(t.Context(), call), ErrErased)
		assert.Equal(t, Failed, f.evidence(call.Items[0].ID).Status)
	})
}

func TestKeysExpireButNotWhilePendingAndEvidenceStays(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx, later := t.Context(), noon.Add(time.Hour)
		done, swept, pending := f.issue("done", noon, "a"), f.issue("swept", noon, "b"), f.accept("pending", noon, "c")

		_, err := f.CallByKey(ctx, done.Key, later.Add(-time.Microsecond))
		require.NoError(t, err)
		_, err = f.CallByKey(ctx, done.Key, later)
		require.ErrorIs(t, err, ErrNotFound)
		again := f.issue("done", later, "d")

		f.sweepUntilAgreed(later)
		_, err = f.CallByKey(ctx, swept.Key, noon)
		require.ErrorIs(t, err, ErrNotFound)
		for _, kept := range []*Call{again, pending} {
			found, err := f.CallByKey(ctx, kept.Key, later)
			require.NoError(t, err)
			assert.Equal(t, kept.Items, found.Items)
		}
		assert.Equal(t, Completed, f.evidence(swept.Items[0].ID).Status)
		assert.Empty(t, f.findings())
	})
}

func TestAFrontsCallsAreOrphanedOnlyIfItStaysSilent(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		orphaned := func() bool {
			backlog, err := f.Backlog(ctx)
			require.NoError(t, err)
			return backlog[0].Orphan
		}
		beat := func(front string) []Front {
			others, err := f.Beat(ctx, front)
			require.NoError(t, err)
			return others
		}
		f.accept("key", noon, "a")
		beat("front")
		seen := beat("watcher")[0]
		beat("front")
		require.NoError(t, f.Dismiss(ctx, seen))
		assert.False(t, orphaned())
		require.NoError(t, f.Dismiss(ctx, beat("watcher")[0]))
		assert.True(t, orphaned())
	})
}

func TestAChangeThatFailsLeavesItsGroupAlone(t *testing.T) {
	f := newFixture(t, "")
	broken := errors.New("broken")
	addRoot := func(name string, outcome error) *change {
		return &change{apply: func(tx session) error {
			_, err := tx.exec(t.Context(), `INSERT INTO roots (digest, certificate) VALUES ($1, $1)`, []byte(name))
			return errors.Join(err, outcome)
		}}
	}
	group := []*change{addRoot("a", nil), addRoot("b", broken), addRoot("c", nil)}
	f.db.(*sqlite).writer.commit(group)

	require.NoError(t, errors.Join(group[0].err, group[2].err))
	require.ErrorIs(t, group[1].err, broken)
	roots, err := f.Roots(t.Context())
	require.NoError(t, err)
	assert.Equal(t, [][]byte{[]byte("a"), []byte("c")}, roots)
}

func TestAFullDatabaseRefusesPlainlyAndLosesNothing(t *testing.T) {
	f := newFixture(t, "")
	ctx := t.Context()
	kept := f.issue("kept", noon, "a")
	limit := func(pages string) {
		_, err := direct{f.db.(*sqlite).writer.conn}.exec(ctx, "PRAGMA max_page_count = "+pages)
		require.NoError(t, err)
	}
	call, submissions := f.draft("key", noon, "b")
	submissions[0].Document = make([]byte, 1<<20)

	limit("1")
	err := f.Accept(ctx, call, submissions, noon)
	require.ErrorIs(t, err, ErrFull)
	require.NotErrorIs(t, err, ErrInDoubt)
	assert.Equal(t, Completed, f.evidence(kept.Items[0].ID).Status)

	limit("100000")
	require.NoError(t, f.Accept(ctx, call, submissions, noon))
	assert.Empty(t, f.findings())
}

func TestDeliveriesAreClaimedOnceUntilTheyFallDueAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx, later := t.Context(), noon.Add(time.Minute)
		claim := func(now time.Time) []Delivery {
			claimed, err := f.ClaimDeliveries(ctx, f.client.ID, 10, now, now.Add(time.Minute))
			require.NoError(t, err)
			return claimed
		}
		f.issue("key", noon, "a", "b")
		due, err := f.ClientsWithDeliveries(ctx, noon)
		require.NoError(t, err)
		assert.Equal(t, []Client{f.client}, due)

		first := claim(noon)
		require.Len(t, first, 2)
		assert.Empty(t, claim(noon))
		require.NoError(t, f.RemoveDelivery(ctx, first[0].ID))
		first[1].Attempts = 2
		assert.Equal(t, first[1:], claim(later))
	})
}
