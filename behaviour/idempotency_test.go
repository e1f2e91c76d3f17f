package behaviour

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/store"
)

func TestIdempotency(t *testing.T) {
	everywhere(t, nil,
		aReplayIsTheStoredAnswer, fortyConcurrentCallsWithOneKeyRunOnce, aKeyIsBoundToTheMeaningOfTheJSON,
		aKeyIsBoundToItsRouteAndClient, aKeyMayBeQuotedAnd191Bytes, aKeyIsKept30Days, aRunningKeyIsInProgress,
		aFailedKeyRunsAgain)
}

func aReplayIsTheStoredAnswer(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Price: new(int64(3))})
	const document = `{"title": "With a warning \u202e", "reference": 4821}`
	first := c.issue("k", document).created()
	assert.False(t, first.Replayed)
	assert.EqualValues(t, 3, first.Charged)
	assert.Equal(t, "4821", first.Results[0].Reference)
	assert.NotEmpty(t, first.Results[0].Warnings)

	c.set(store.Settings{Price: new(int64(9))})
	first.Replayed = true
	assert.Equal(t, first, c.issue("k", document).created())
	assert.Equal(t, first, c.issue("k", document, async...).created())
	file := c.issue("k", document, asPDF...).is(201)
	assert.Equal(t, "true", file.header.Get("Idempotent-Replayed"))
	assert.Equal(t, first.Results[0].SHA256, sha256Hex(file.body))
	assert.EqualValues(t, 3, c.usage().Charged)
}

func fortyConcurrentCallsWithOneKeyRunOnce(t testing.TB, w *world) {
	c := w.client(t)
	c.spends(cost{40, 1, 1}, func() {
		seen, runs := map[string]bool{}, 0
		for _, r := range together(40, func(int) *reply { return c.issue("k", plain) }) {
			require.NotNil(t, r)
			if r.status == 409 {
				seen[r.refused(409, "request_in_progress").IDs[0]] = true
				continue
			}
			answer := r.created()
			seen[answer.Results[0].ID] = true
			if !answer.Replayed {
				runs++
			}
		}
		assert.Len(t, seen, 1)
		assert.Equal(t, 1, runs)
	})
	assert.EqualValues(t, 1, c.jobs().started.Load())
}

func aKeyIsBoundToTheMeaningOfTheJSON(t testing.TB, w *world) {
	c := w.client(t)
	c.issue("k", `{"title":"Café","data":{"a":219.90,"b":9007199254740993}}`).created()
	same := "{\n \"data\": {\"b\": 9007199254740993, \"a\": 219.90},\r\n\t\"title\": \"Caf\\u00e9\"}"
	assert.True(t, c.issue("k", same).created().Replayed)
	for _, different := range []string{
		`{"title":"Café","data":{"a":219.9,"b":9007199254740993}}`,
		`{"title":"Café","data":{"a":219.90,"b":9007199254740992}}`,
		`{"title":"Café"}`,
		`{"no document": true}`,
	} {
		c.issue("k", different).refused(409, "idempotency_conflict")
	}
	c.issue("k", `{`).refused(400, "malformed_json")
}

func aKeyIsBoundToItsRouteAndClient(t testing.TB, w *world) {
	c, other := w.client(t), w.client(t)
	mine := c.issue("k", plain).created()
	c.post(wire.PathBatch, "k", plain).refused(409, "idempotency_conflict")
	c.batch("k", []string{plain}).refused(409, "idempotency_conflict")
	theirs := other.issue("k", plain).created()
	assert.False(t, theirs.Replayed)
	assert.NotEqual(t, ids(mine.Results), ids(theirs.Results))
}

func aKeyMayBeQuotedAnd191Bytes(t testing.TB, w *world) {
	c := w.client(t)
	key := strings.Repeat("k", 190)
	c.issue(key+"a", plain).created()
	assert.True(t, c.issue(`"`+key+`a"`, plain).created().Replayed)
	assert.False(t, c.issue(key+"A", plain).created().Replayed)
}

func aKeyIsKept30Days(t testing.TB, w *world) {
	c := w.client(t)
	first := c.issue("k", plain).created().Results[0]
	w.pass(t, 30*24*time.Hour-time.Second)
	c.logIn()
	assert.True(t, c.issue("k", plain).created().Replayed)
	w.pass(t, time.Second)
	assert.False(t, c.issue("k", referenced("another")).created().Replayed)
	assert.Equal(t, first, c.result(first.ID), "evidence outlives its key")
}

func aRunningKeyIsInProgress(t testing.TB, w *world) {
	c := w.patientClient(t)
	release := c.hold()
	accepted := c.issue("k", plain, async...).accepted()
	c.spends(cost{1, 0, 0}, func() {
		assert.Equal(t, ids(accepted.Results), c.issue("k", plain).refused(409, "request_in_progress").IDs)
	})
	c.issue("k", referenced("other")).refused(409, "idempotency_conflict")
	release()
	c.settled(accepted.Results[0].ID)
	assert.Equal(t, ids(accepted.Results), ids(c.issue("k", plain).created().Results))
}

func aFailedKeyRunsAgain(t testing.TB, w *world) {
	c := w.client(t)
	c.jobs().failing.Store(true)
	var failed wire.Problem
	c.spends(cost{1, 1, 0}, func() { failed = c.issue("k", plain).refused(500, "evidence_failed") })
	require.Len(t, failed.IDs, 1)
	result := c.result(failed.IDs[0])
	assert.Equal(t, wire.Failed, result.Status)
	c.get(result.URL).refused(500, "evidence_failed")
	c.get("/verify/" + result.ID).is(404)
	c.issue("k", referenced("other")).refused(409, "idempotency_conflict")

	c.jobs().failing.Store(false)
	c.spends(cost{1, 1, 1}, func() {
		again := c.issue("k", plain).created()
		assert.False(t, again.Replayed)
		assert.Equal(t, failed.IDs, ids(again.Results))
	})
	c.spends(cost{1, 0, 0}, func() { c.issue("k", plain).created() })
}
