package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPeriodThatWasFixedGainsNoEntry(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		at := func(minutes int) time.Time { return noon.Add(time.Duration(minutes) * time.Minute) }
		numbers := func(since, until, now time.Time) [2]int64 {
			span, err := f.FixSpan(t.Context(), f.client.ID, since, until, now)
			require.NoError(t, err)
			assert.Less(t, span.Until.Sub(now), time.Second)
			return [2]int64{span.First, span.Last}
		}
		assert.Equal(t, [2]int64{1, 0}, numbers(time.Time{}, time.Time{}, at(-1)))
		f.issue("first", at(0), "a", "b")
		f.issue("second", at(10), "c")
		f.issue("from a clock that is behind", at(-30), "d")
		assert.Equal(t, [2]int64{1, 2}, numbers(at(-60), at(10), at(20)))
		assert.Equal(t, [2]int64{3, 4}, numbers(at(10), at(20), at(20)))

		f.issue("under way meanwhile", at(19), "e")
		assert.Equal(t, [2]int64{3, 4}, numbers(at(10), at(20), at(30)))
		assert.Equal(t, [2]int64{5, 5}, numbers(at(20), time.Time{}, at(30)))

		f.issue("from a clock that is ahead", at(40), "f")
		assert.Equal(t, [2]int64{6, 5}, numbers(at(30), time.Time{}, at(31)), "a period holds only what is dated in it")
		assert.Equal(t, [2]int64{6, 6}, numbers(at(31), time.Time{}, at(41)))
		assert.Empty(t, f.findings())
	})
}

func TestOneClockReadingFarAheadDoesNotSpoilLaterPeriods(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx, later := t.Context(), noon.Add(time.Hour)
		f.issue("sound", noon, "a")
		f.issue("ahead", noon.AddDate(1, 0, 0), "b")
		f.issue("after it", noon, make([]string, sweepStep)...)
		_, err := f.FixSpan(ctx, f.client.ID, noon, later, later)
		require.ErrorIs(t, err, ErrLedgerAhead)

		require.NoError(t, f.RedateLedgers(ctx, later))
		f.issue("next", later, "c")
		span, err := f.FixSpan(ctx, f.client.ID, later, later.Add(time.Minute), later.Add(time.Hour))
		require.NoError(t, err)
		assert.Equal(t, [2]int64{2, sweepStep + 3}, [2]int64{span.First, span.Last})
		assert.Empty(t, f.findings())
	})
}

func TestTheAuditFindsALedgerThatWasChanged(t *testing.T) {
	for change, finding := range map[string]string{
		`UPDATE evidence SET signed_at = signed_at + 1000000 WHERE number = 2`: "the entry 2 of its ledger, evidence .*, does not match its chain",
		`UPDATE evidence SET committed_at = 1 WHERE number = 3`:                "the entry 3 of its ledger is dated before",
		`UPDATE evidence SET number = 0 WHERE number = 2`:                      "is in no ledger.*lacks the entry 2",
		`DELETE FROM evidence WHERE number = 3`:                                "does not end with the entry 3",
	} {
		f := newFixture(t, "")
		f.issue("k", noon, "a", "b", "c")
		f.change(change)
		assert.Regexp(t, finding, fmt.Sprint(f.findings()))
	}
}
