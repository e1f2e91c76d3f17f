package store

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const year = 365 * 24 * time.Hour

func (f *fixture) sweepUntilAgreed(now time.Time) {
	for range sweepsToAgree {
		require.NoError(f.t, f.Sweep(f.t.Context(), now))
	}
}

func (f *fixture) fail(key string, at time.Time, references ...string) *Call {
	call := f.accept(key, at, references...)
	require.NoError(f.t, f.Fail(f.t.Context(), Settlement{Call: call, At: at}))
	return call
}

// holdsFacts looks in every column that erasure empties, and in SQLite's files.
func (f *fixture) holdsFacts(call *Call, reference string) bool {
	rows, err := queryValue[int64](f.t.Context(), f.db.reader(), `
		SELECT COUNT(*) FROM evidence e JOIN submissions s ON s.evidence_id = e.id
		WHERE e.id = $1 AND COALESCE(e.reference_digest, e.fingerprint, s.reference, s.document) IS NOT NULL`, call.Items[0].ID)
	require.NoError(f.t, err)
	for _, content := range contents(f.t, f.dir) {
		if bytes.Contains(content, []byte(reference)) {
			return true
		}
	}
	return rows > 0
}

func TestAFailedCallsFactsGoWithItsKey(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		later := noon.Add(time.Hour)
		stands := f.issue("stands", noon, "<stands>")
		swept, submissions := f.draft("swept", noon, "<swept>")
		swept.Items = append(swept.Items, Item{ID: stands.Items[0].ID, Cached: true})
		require.NoError(t, f.Accept(t.Context(), swept, submissions, noon))
		require.NoError(t, f.Fail(t.Context(), Settlement{Call: swept, At: noon}))
		rebound, young := f.fail("rebound", noon, "<rebound>"), f.fail("young", later, "<young>")

		f.issue("rebound", later, "new")
		assert.False(t, f.holdsFacts(rebound, "<rebound>"))
		require.True(t, f.holdsFacts(swept, "<swept>"))
		require.NoError(t, f.Sweep(t.Context(), later))
		assert.False(t, f.holdsFacts(swept, "<swept>"))
		assert.Equal(t, Failed, f.evidence(swept.Items[0].ID).Status)

		assert.Equal(t, "<stands>", f.evidence(stands.Items[0].ID).Reference)
		usurper, submissions := f.draft("young", later, "other")
		require.ErrorIs(t, f.Accept(t.Context(), usurper, submissions, later), ErrKeyTaken)
		require.NoError(t, f.Reopen(t.Context(), young))
		assert.Empty(t, f.findings())
	})
}

func TestOneWrongReadingOfTheClockSpoilsNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		kept := f.issue("kept", noon, "kept")
		token, err := f.token(f.secret, noon)
		require.NoError(t, err)
		for _, wrong := range []time.Time{noon.Add(year), noon.Add(year), noon.Add(-year)} { // the first at a start
			require.NoError(t, f.Sweep(ctx, wrong))
			f.sweepUntilAgreed(noon)
		}
		_, err = f.CallByKey(ctx, kept.Key, noon)
		require.NoError(t, err)
		_, _, err = f.ClientByToken(ctx, token, noon)
		require.NoError(t, err)

		f.issue("a year ahead", noon.Add(year), "a")
		immortal, err := f.token(f.secret, noon.Add(year))
		require.NoError(t, err)
		f.sweepUntilAgreed(noon)
		_, _, err = f.ClientByToken(ctx, immortal, noon)
		require.ErrorIs(t, err, ErrNotFound)
		due, err := f.ClaimDeliveries(ctx, f.client.ID, 10, noon, noon.Add(time.Minute))
		require.NoError(t, err)
		assert.Len(t, due, 2)
	})
}

func TestSettlingByAClockFarBehindKeepsTheKey(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		call := f.accept("key", noon, "a")
		call.ExpiresAt = noon.Add(-year)
		require.NoError(t, f.Commit(t.Context(), settlement(call, call.ExpiresAt)))
		bound, err := f.CallByKey(t.Context(), call.Key, noon)
		require.NoError(t, err)
		assert.Equal(t, noon.Add(time.Hour), bound.ExpiresAt)
	})
}

func TestEvidenceAfterAClockThatRanAheadIsDatedRightly(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.issue("ahead", noon.Add(50*time.Minute), "ahead")
		f.issue("after", noon, "first", "second")
		page, err := f.List(t.Context(), Query{ClientID: f.client.ID, Since: noon, Until: noon.Add(time.Second), Limit: 10})
		require.NoError(t, err)
		require.Len(t, page.Items, 2)
		assert.Equal(t, "first", page.Items[1].Reference)
		assert.WithinDuration(t, noon, page.Items[1].CreatedAt, time.Millisecond)
	})
}
