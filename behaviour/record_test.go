package behaviour

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/scope"
	"vidimus/service"
	"vidimus/store"
	"vidimus/trail"
)

func TestTheRecord(t *testing.T) {
	everywhere(t, func(config *service.Config) { config.ExpiryTick = 50 * time.Millisecond },
		tagsFindEvidence, theRecordIsNeverInThePDF, defaultsAreFixedAtAcceptance, datedEvidenceIsNeverCached,
		whatIsDueIsErasedAsByHand, theLogHasTheTrail, everyCompletedDocumentIsInTheLedgerOnce, expiryWaitsADayAfterAGap)
}

func (c *caller) placeHold(id, body string) *reply {
	c.t.Helper()
	return c.do(http.MethodPut, wire.PathEvidence+"/"+id+"/hold", strings.NewReader(body))
}

func (c *caller) releaseHold(id string) *reply {
	c.t.Helper()
	return c.do(http.MethodDelete, wire.PathEvidence+"/"+id+"/hold", nil)
}

func withRecord(members string) string {
	return `{"title": "Consent record", "reference": "r", "record": {` + members + `}}`
}

func dated(member string, at time.Time) string {
	return fmt.Sprintf(`%q: %q`, member, at.Format(time.RFC3339Nano))
}

func tagsFindEvidence(t testing.TB, w *world) {
	c := w.client(t)
	both := c.issued(withRecord(`"tags": ["person:1", " José ", "person:1"]`))
	one, other := c.issued(withRecord(`"tags": ["person:1"]`)), c.issued(`{"title": "T", "record": {"tags": ["person:1", "person:10"]}}`)
	assert.Equal(t, []string{"person:1", "José"}, both.Tags)
	w.client(t).issued(withRecord(`"tags": ["person:1"]`))
	c.jobs().failing.Store(true)
	failed := c.issue("failed", withRecord(`"tags": ["person:2"]`)).refused(500, "evidence_failed").IDs[0]

	for query, want := range map[string][]string{
		"tag=person:1": {other.ID, one.ID, both.ID}, "tag=person:1&tag=Jose%CC%81": {both.ID}, "tag=person:1&reference=r": {one.ID, both.ID},
		"tag=person:2&status=failed": {failed}, "status=completed&reference=r&tag=person:1": {one.ID, both.ID}, "status=failed": {failed},
		"tag=person": nil, "tag=person:1&tag=person:2": nil, "status=pending": nil,
	} {
		assert.Equal(t, want, ids(c.list(query).Items), query)
	}
	first := c.list("tag=person:1&status=completed&limit=2")
	assert.Equal(t, []wire.Result{both}, c.list("tag=person:1&status=completed&cursor="+*first.Next).Items)
	for _, query := range []string{"tag=", "tag=person:1&tag=", "tag=+", "status=held", "held=false", "status=failed&status=erased"} {
		c.get(wire.PathEvidence+"?"+query).refused(400, "invalid_parameter")
	}
	for _, tags := range []string{`[""]`, `["` + strings.Repeat("é", 101) + `"]`, `[` + strings.Repeat(`"t",`, 50) + `"t"]`, `"person:1"`} {
		c.issue("new", withRecord(`"tags": `+tags)).refused(422, "invalid_document")
	}

	c.erase(both.ID).is(204)
	assert.Equal(t, []string{other.ID, one.ID}, ids(c.list("tag=person:1").Items))
	erased := c.list("status=erased").Items
	require.Len(t, erased, 1)
	assert.Equal(t, []any{both.ID, 0, w.now().UTC()}, []any{erased[0].ID, len(erased[0].Tags), erased[0].ErasedAt})
}

func theRecordIsNeverInThePDF(t testing.TB, w *world) {
	c := w.client(t)
	const record = `"record": {"tags": ["person:1"], "keepUntil": "2999-01-01T00:00:00Z"}`
	for _, document := range []string{`{` + record + `, "title": "T"}`, `{"title": "T", ` + record + `}`, `{"title": "T", "record": null}`} {
		assert.Equal(t, `{"title":"T"}`, c.sealedFacts(c.issued(document)))
	}
}

func defaultsAreFixedAtAcceptance(t testing.TB, w *world) {
	c := w.client(t)
	in := func(days int) time.Time { return w.now().UTC().AddDate(0, 0, days) }
	before := c.issued(plain)
	c.set(store.Settings{KeepDays: new(10), EraseAfterDays: new(20)})
	want := map[string][2]time.Time{
		c.issued(plain).ID: {in(10), in(20)},
		c.issued(withRecord(dated("keep_until", in(5)) + "," + dated("erase_after", in(6)))).ID: {in(10), in(6)},
		c.issued(withRecord(dated("keep_until", in(30)))).ID:                                    {in(30), in(20)},
		before.ID: {},
	}
	c.set(store.Settings{KeepDays: new(0), EraseAfterDays: new(1)})
	for _, result := range c.list("").Items {
		assert.Equal(t, want[result.ID], [2]time.Time{result.KeepUntil, result.EraseAfter})
		if result.ID != before.ID {
			assert.Contains(t, c.erase(result.ID).refused(409, "retained").Detail, result.KeepUntil.Format(time.RFC3339Nano))
		}
	}
	unset := c.issue("new", withRecord(`"erase_after": "1970-01-01T00:00:00Z"`)).refused(422, "invalid_document")
	assert.Equal(t, "/record/erase_after", unset.Errors[0].Pointer)
	assert.Equal(t, 9999, c.issued(withRecord(`"keep_until": "9999-12-31T23:59:59.9999999-12:00"`)).KeepUntil.Year())
}

func datedEvidenceIsNeverCached(t testing.TB, w *world) {
	c := w.client(t)
	twice := func(document string) []bool { return []bool{c.issued(document).Cached, c.issued(document).Cached} }
	assert.Equal(t, []bool{false, true}, twice(withRecord(`"tags": ["t"]`)))
	assert.Equal(t, []bool{false, false}, twice(withRecord(dated("keep_until", w.now().Add(time.Hour)))))
	c.set(store.Settings{EraseAfterDays: new(1)})
	assert.Equal(t, []bool{false, false}, twice(withRecord(`"tags": ["t"]`)))
	c.issued(referenced("made under the default"))
	c.set(store.Settings{EraseAfterDays: new(0)})
	assert.Equal(t, []bool{false, true}, twice(referenced("made under the default")))
}

func (c *caller) awaitErasure(id string) {
	c.t.Helper()
	await(c.t, func() bool { return c.result(id).Status == wire.Erased })
}

func whatIsDueIsErasedAsByHand(t testing.TB, w *world) {
	c, fact := w.patientClient(t), rand.Text()
	due := dated("erase_after", w.now().Add(time.Minute))
	kept := c.issued(withRecord(due + "," + dated("keep_until", w.now().Add(2*time.Minute))))
	held := c.issue("held", withRecord(due)).created().Results[0]
	c.placeHold(held.ID, `{"reason": "Case 114"}`).is(204)
	replayed := c.issue("held", withRecord(due)).created().Results[0]
	assert.Equal(t, []any{true, ""}, []any{replayed.Held, replayed.HoldReason}, "the reason is only for those who may read")
	free := c.issued(fmt.Sprintf(`{"title": %q, "reference": %[1]q, "record": {"tags": [%[1]q], %s}}`, fact, due))

	w.pass(t, time.Minute)
	c.awaitErasure(free.ID)
	await(t, func() bool { return len(w.placesWith(t, fact)) == 0 })
	held.Held, held.HoldReason = true, "Case 114"
	assert.Equal(t, []wire.Result{held, kept}, c.list("status=completed").Items)
	assert.Equal(t, []wire.Result{held}, c.list("held=true").Items)
	c.erase(held.ID).refused(409, "retained")

	c.releaseHold(held.ID).is(204)
	c.awaitErasure(held.ID)
	assert.Empty(t, c.list("held=true").Items)
	c.placeHold(held.ID, "").refused(410, "erased")
	w.pass(t, time.Minute)
	c.awaitErasure(kept.ID)
	if w.bucket != nil {
		await(t, func() bool {
			return !slices.ContainsFunc(w.bucket.Names(t), func(name string) bool { return strings.Contains(name, kept.ID) })
		})
	}
}

func theLogHasTheTrail(t testing.TB, w *world) {
	c := w.patientClient(t)
	manager, logged := c.withCredential(scope.Manage), len(w.log.String())
	id, due := c.issued(plain).ID, c.issued(withRecord(dated("erase_after", w.now().Add(time.Second)))).ID
	manager.placeHold(id, "").is(204)
	c.erase(id).is(409)
	w.client(t).releaseHold(id).refused(404, "not_found")
	manager.releaseHold(id).is(204)
	c.erase(id).is(204)
	start := w.now().UTC()
	w.pass(t, time.Second)
	await(t, func() bool { return strings.Contains(w.log.String()[logged:], `"credential":"expiry"`) })

	log := w.log.String()[logged:]
	entries, err := trail.Read(strings.NewReader(log))
	require.NoError(t, err)
	assert.Equal(t, []trail.Entry{
		{Action: "hold", EvidenceID: id, At: start}, {Action: "release", EvidenceID: id, At: start}, {Action: "erase", EvidenceID: id, At: start},
		{Action: "erase", EvidenceID: due, At: start.Add(time.Second)},
	}, entries)
	assert.Equal(t, []string{manager.ID, manager.ID, c.ID, "expiry"}, submatches(regexp.MustCompile(`"credential":"(\w+)"`), log))
}

func everyCompletedDocumentIsInTheLedgerOnce(t testing.TB, w *world) {
	c := w.client(t)
	fronts := []*caller{c, c}
	if w.postgres {
		fronts[1] = c.onNewFront()
	}
	first := c.issued(referenced("r"))
	assert.Equal(t, first.Chain, c.issued(referenced("r")).Chain, "cached evidence is not entered again")
	c.jobs().failing.Store(true)
	c.issue("failed", plain).refused(500, "evidence_failed")
	c.jobs().failing.Store(false)
	answered := map[int64]string{1: first.Chain}
	for _, r := range together(12, func(i int) *reply { return fronts[i%2].batch(strconv.Itoa(i), []string{plain, plain}) }) {
		for _, result := range r.created().Results {
			answered[result.Number] = result.Chain
		}
	}
	c.erase(first.ID).is(204)

	entries := slices.DeleteFunc(c.list("").Items, func(r wire.Result) bool { return r.Number == 0 })
	slices.SortFunc(entries, func(a, b wire.Result) int { return int(a.Number - b.Number) })
	require.Len(t, entries, 25)
	chain := strings.Repeat("0", 64)
	for n, entry := range entries {
		chain = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %d %s %s %s", chain, n+1, entry.ID, entry.SHA256, entry.SignedAt.Format(time.RFC3339Nano))))
		assert.Equal(t, []string{chain, chain}, []string{entry.Chain, answered[int64(n+1)]})
	}
}

// It comes last, since it leaves the clock in doubt for a while.
func expiryWaitsADayAfterAGap(t testing.TB, w *world) {
	c := w.patientClient(t)
	soon := w.now().Add(10 * time.Minute)
	due, kept := c.issued(withRecord(dated("erase_after", soon))), c.issued(withRecord(dated("keep_until", soon)))
	logged := len(w.log.String())
	w.pass(t, 2*time.Hour)
	c.logIn()
	assert.Contains(t, c.erase(kept.ID).refused(409, "retained").Detail, "waits a day")
	await(t, func() bool { return strings.Contains(w.log.String()[logged:], "expiry waits a day") })

	gap := w.now()
	await(t, func() bool {
		w.pass(t, 15*time.Minute)
		_, err := w.store.BeginSweep(t.Context(), w.now()) // as the front does every few seconds
		require.NoError(t, err)
		evidence, err := w.store.Evidence(t.Context(), c.ID, due.ID)
		require.NoError(t, err)
		return evidence.Status == store.Erased
	})
	c.logIn()
	assert.GreaterOrEqual(t, c.result(due.ID).ErasedAt.Sub(gap), 24*time.Hour)
	c.erase(kept.ID).is(204)
}
