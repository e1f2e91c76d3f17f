package behaviour

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/admission"
	"vidimus/api/wire"
	"vidimus/service"
	"vidimus/store"
)

func TestLimits(t *testing.T) {
	everywhere(t, nil,
		of80ConcurrentCallsExactly60Succeed, eachOutcomeSpendsWhatTheTableSays, aRefusalSpendsNothing,
		aKnownKeyIsAnsweredWhenEvidenceIsSpent, aSpentCounterDoesNotWaitForTheBody, aChangedLimitAppliesAtOnce,
		aClientIsCountedWhereverItCallsFrom, publicPagesHaveACounterOfTheirOwn, withNoWorkerNothingIsStarted)
}

func of80ConcurrentCallsExactly60Succeed(t testing.TB, w *world) {
	c := w.client(t)
	c.spends(cost{60, 60, 60}, func() {
		replies := together(80, func(i int) *reply { return c.issue(strconv.Itoa(i), plain) })
		assert.Equal(t, map[int]int{201: 60, 429: 20}, statuses(replies))
	})
	assert.EqualValues(t, 60, c.jobs().started.Load())
}

func eachOutcomeSpendsWhatTheTableSays(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Price: new(int64(7))})
	var id string
	c.spends(cost{1, 0, 0}, func() { c.issue("", plain).refused(400, "idempotency_key_required") })
	c.spends(cost{1, 0, 0}, func() { c.issue(strings.Repeat("k", 192), plain).refused(400, "idempotency_key_invalid") })
	c.spends(cost{1, 0, 0}, func() { c.issue("k", `{"title": `).refused(400, "malformed_json") })
	c.spends(cost{1, 0, 0}, func() { c.issue("k", `{}`).refused(422, "invalid_document") })
	c.spends(cost{1, 0, 0}, func() { c.announce("k", 32<<20+1).refused(413, "too_large") })
	c.spends(cost{1, 0, 0}, func() { c.batch("k", slices.Repeat([]string{plain}, 61)).refused(422, "batch_exceeds_limit") })
	c.spends(cost{0, 0, 0}, func() { c.issue("k", plain, "Authorization", "").refused(401, "invalid_token") })
	c.spends(cost{1, 1, 7}, func() { id = c.issue("k", referenced("r")).created().Results[0].ID })
	c.spends(cost{1, 0, 0}, func() { c.issue("k", referenced("r")).created() })
	c.spends(cost{1, 0, 0}, func() { c.issue("k", plain).refused(409, "idempotency_conflict") })
	c.spends(cost{1, 1, 7}, func() { assert.True(t, c.issued(referenced("r")).Cached) })
	c.spends(cost{1, 3, 21}, func() { c.batch("b", []string{plain, plain, plain}).created() })
	c.spends(cost{1, 0, 0}, func() { c.list("limit=500") })
	c.spends(cost{1, 0, 0}, func() { c.get(wire.PathEvidence + "/" + id + "/pdf").is(200) })
	c.spends(cost{1, 0, 0}, func() { c.get(wire.PathEvidence+"/none").refused(404, "not_found") })
	c.spends(cost{1, 0, 0}, func() { c.erase(id).is(204) })
	c.spends(cost{0, 0, 0}, func() {
		for _, path := range []string{"/openapi.json", "/healthz", "/readyz"} {
			assert.Empty(t, c.get(path, "Authorization", "").is(200).header.Get("RateLimit"))
		}
	})
}

// announce starts an evidence call of that size, and sends none of its body.
func (c *caller) announce(key string, size int64) *reply {
	c.t.Helper()
	body, never := io.Pipe()
	defer never.Close()
	request := c.request(http.MethodPost, wire.PathEvidence, body, wire.HeaderIdempotencyKey, key, "Expect", "100-continue")
	request.ContentLength = size
	return c.send(request)
}

func aRefusalSpendsNothing(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Evidence: new(3)})
	c.batch("a", []string{plain, plain}).created()
	c.spends(cost{}, func() { c.batch("b", []string{plain, plain}).limited("evidence") })
	c.issued(plain)
	c.spends(cost{}, func() { c.issue("c", plain).limited("evidence") })

	w.nextWindow(t)
	assert.Equal(t, 3, c.usage().Limits.Evidence.Remaining)
	assert.False(t, c.batch("b", []string{plain, plain}).created().Replayed, "the key was left as it was")

	c.set(store.Settings{Standard: new(2)})
	c.issue("d", plain).limited("standard")
	c.set(store.Settings{Standard: new(600)})
	assert.Equal(t, 1, c.usage().Limits.Evidence.Remaining, "a call refused by one counter does not drain the other")
}

func aKnownKeyIsAnsweredWhenEvidenceIsSpent(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Standard: new(3), Evidence: new(1)})
	c.issue("k", plain).created()
	c.issue("new", plain).limited("evidence")
	assert.True(t, c.issue("k", plain).created().Replayed)
	c.issue("k", referenced("other")).refused(409, "idempotency_conflict")

	c.issue("k", plain).limited("standard")
	c.issue("", plain).limited("standard")
	c.get(wire.PathUsage).limited("standard")
	c.issue("k", plain, "Authorization", "Bearer guess").refused(401, "invalid_token")
}

func aSpentCounterDoesNotWaitForTheBody(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Evidence: new(1)})
	c.issued(plain)
	c.issue("k", "not JSON").limited("evidence")
	c.announce("k", 1<<20).limited("evidence")
}

func aChangedLimitAppliesAtOnce(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Evidence: new(1)})
	c.issued(plain)
	c.issue("k", plain).limited("evidence")
	c.set(store.Settings{Evidence: new(5)})
	r := c.issue("k", plain).is(201)
	assert.Equal(t, `"standard";q=600;w=60, "evidence";q=5;w=60`, r.header.Get("RateLimit-Policy"))
	assert.Regexp(t, `^"standard";r=598;t=\d+, "evidence";r=3;t=\d+$`, r.header.Get("RateLimit"))
	c.set(store.Settings{Evidence: new(1)})
	assert.Contains(t, c.issue("l", plain).is(429).header.Get("RateLimit"), `"evidence";r=0;`)
}

func aClientIsCountedWhereverItCallsFrom(t testing.TB, w *world) {
	c, other := w.client(t), w.client(t)
	c.set(store.Settings{Standard: new(1)})
	c.usage()
	c.address = other.address
	c.get(wire.PathUsage).limited("standard")
	other.usage()
}

func publicPagesHaveACounterOfTheirOwn(t testing.TB, w *world) {
	c := w.client(t)
	for range 20 {
		c.get("/verify").is(200)
		c.get("/verify/none").is(404)
		c.get("/ca.pem").is(200)
	}
	c.get("/verify").limited("public")
	assert.Contains(t, string(c.get("/verify", "Accept", "text/html").is(429).body), "Try again in")
	c.logIn()
	w.visitor(t).get("/verify").is(200)
}

func withNoWorkerNothingIsStarted(t testing.TB, w *world) {
	c := w.client(t)
	c.issue("old", plain).created()
	w.jobs.noWorker.Store(true)
	restore := func() {
		w.jobs.noWorker.Store(false)
		c.awaitReadiness(200)
	}
	t.Cleanup(restore)
	c.awaitReadiness(503)
	c.spends(cost{}, func() { c.issue("k", plain).refused(503, "realtime_route_unavailable") })
	c.get("/readyz").refused(503, "realtime_route_unavailable")
	c.get("/healthz").is(200)
	c.issue("old", plain).created()

	c.set(store.Settings{Evidence: new(1)})
	c.issue("k", plain).limited("evidence")
	c.set(store.Settings{Evidence: new(60)})
	restore()
	assert.False(t, c.issue("k", plain).created().Replayed)
}

// Only the embedded counters follow a clock that a test can set; package quota tests Redis's.
func TestTheWindowIsTheClocksMinute(t *testing.T) {
	t.Parallel()
	w := newWorld(t, embedded, nil)
	c := w.client(t)
	c.set(store.Settings{Standard: new(1)})
	w.nextWindow(t)
	c.usage()
	for _, step := range []struct {
		after time.Duration
		want  int
	}{{0, 60}, {29500 * time.Millisecond, 31}, {29500 * time.Millisecond, 1}, {999 * time.Millisecond, 1}} {
		w.pass(t, step.after)
		r := c.get(wire.PathUsage).is(429)
		assert.Equal(t, strconv.Itoa(step.want), r.header.Get("Retry-After"))
		assert.Contains(t, r.header.Get("RateLimit"), fmt.Sprintf(`"standard";r=0;t=%d`, step.want))
	}
	w.pass(t, time.Millisecond)
	assert.Equal(t, wire.Allowance{Limit: 1, Remaining: 0, Reset: 60}, c.usage().Limits.Standard)
}

func TestBacklog(t *testing.T) {
	everywhere(t, func(config *service.Config) {
		config.Caps = admission.Caps{Client: admission.Load{Documents: 3, Bytes: 4000}, Total: admission.Load{Documents: 3, Bytes: 1 << 20}}
	}, unfinishedWorkIsCapped)
}

func unfinishedWorkIsCapped(t testing.TB, w *world) {
	flood, other := w.patientClient(t), w.patientClient(t)
	releaseFlood, releaseOther := flood.hold(), other.hold()
	pending := flood.issue("a", plain, async...).accepted().Results
	large := `{"title": "Large", "summary": "` + strings.Repeat("word ", 1000) + `"}`
	pending = append(pending, flood.issue("b", large, async...).accepted().Results...)
	flood.spends(cost{}, func() { flood.issue("c", plain).limited("backlog") })

	admitted := other.issue("a", plain, async...).accepted().Results[0]
	other.spends(cost{}, func() { other.issue("b", plain).refused(503, "realtime_route_unavailable") })

	releaseFlood()
	releaseOther()
	for _, result := range pending {
		require.Equal(t, wire.Completed, flood.settled(result.ID).Status)
	}
	other.settled(admitted.ID)
	other.issue("b", plain).created()
}
