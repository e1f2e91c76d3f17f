package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f *fixture) expire(at time.Time) (ids []string) {
	require.NoError(f.t, f.Expire(f.t.Context(), at, clockAt(at), func(e Expired) { ids = append(ids, e.ID) }))
	return ids
}

func TestExpiryPausesUntilTheClockHasRunSteadilyForADay(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		const day, year = 24 * time.Hour, 365 * 24 * time.Hour
		for n, sweep := range []struct{ at, pausedUntil, trusted time.Duration }{
			{0, 0, 0},
			{time.Hour, 0, time.Hour},
			{year, year + day, time.Hour},                 // one front's clock is far ahead
			{2 * time.Hour, 2*time.Hour + day, time.Hour}, // and is put right, which must not cost a year
			{3 * time.Hour, 2*time.Hour + day, time.Hour},
			{2*time.Hour + day, 2*time.Hour + 2*day, time.Hour}, // a day in one step proves nothing
		} {
			until, err := f.BeginSweep(t.Context(), noon.Add(sweep.at))
			require.NoError(t, err)
			assert.Equal(t, sweep.pausedUntil == 0, until.IsZero(), n)
			assert.True(t, until.IsZero() || until.Equal(noon.Add(sweep.pausedUntil)), n)
			trusted, err := f.trustedTime(t.Context(), noon.Add(sweep.at))
			require.NoError(t, err)
			assert.Equal(t, noon.Add(sweep.trusted), trusted, n)
		}
		for hour := 27; hour <= 50; hour++ {
			until, err := f.BeginSweep(t.Context(), noon.Add(time.Duration(hour)*time.Hour))
			require.NoError(t, err)
			assert.Equal(t, hour == 50, until.IsZero(), hour)
		}
	})
}

func TestAFailedCallsFactsOutliveItsKeyWhileTheyAreRetained(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx, later := t.Context(), noon.Add(2*time.Hour)
		held := f.fail("held", noon, "<held>")
		require.NoError(t, f.Hold(ctx, f.client.ID, held.Items[0].ID, "", noon))
		kept, submissions := f.draft("kept", noon, "<kept>")
		submissions[0].KeepUntil = later.Add(time.Hour)
		require.NoError(t, f.Accept(ctx, kept, submissions, noon))
		require.NoError(t, f.Fail(ctx, Settlement{Call: kept, At: noon}))

		require.NoError(t, f.Sweep(ctx, later.AddDate(2, 0, 0))) // on a wrong clock, which only expiry doubts
		assert.Empty(t, f.expire(later))
		assert.True(t, f.holdsFacts(held, "<held>"))
		assert.True(t, f.holdsFacts(kept, "<kept>"))

		require.NoError(t, f.Release(ctx, f.client.ID, held.Items[0].ID))
		assert.Equal(t, []string{held.Items[0].ID, kept.Items[0].ID}, f.expire(later.Add(2*time.Hour)))
		assert.False(t, f.holdsFacts(held, "<held>"))
		assert.False(t, f.holdsFacts(kept, "<kept>"))
	})
}

func TestExpiryErasesMoreThanOneStepHoldsAndLeavesNoTag(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		call, submissions := f.draft("many", noon, make([]string, sweepStep+50)...)
		for n := range submissions {
			submissions[n].EraseAfter, submissions[n].Tags = noon, []string{"a", "b"}
		}
		require.NoError(t, f.Accept(t.Context(), call, submissions, noon))
		assert.Empty(t, f.expire(noon), "it is still being made")
		require.NoError(t, f.Commit(t.Context(), settlement(call, noon)))
		assert.Empty(t, f.expire(noon.Add(-time.Microsecond)))
		assert.Len(t, f.expire(noon), len(submissions))
		assert.Zero(t, f.count("tags"))
		assert.Empty(t, f.findings())
	})
}

func TestARepeatedErasureEndsOnlyAnEarlierHold(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		evidence := f.evidence(f.issue("k", noon, "a").Items[0].ID)
		require.NoError(t, f.Hold(t.Context(), f.client.ID, evidence.ID, "reason", noon))
		assert.ErrorAs(t, f.RepeatErasure(t.Context(), &evidence, noon.Add(-time.Second)), new(*RetainedError))
		require.NoError(t, f.RepeatErasure(t.Context(), &evidence, noon.Add(time.Second)))
		assert.Equal(t, noon.Add(time.Second), f.evidence(evidence.ID).ErasedAt)
		assert.Zero(t, f.count("tags")+f.count("hold_reasons WHERE reason IS NOT NULL"))
	})
}
