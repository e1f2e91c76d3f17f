package behaviour

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"vidimus/api/wire"
	"vidimus/store"
)

func TestCache(t *testing.T) {
	everywhere(t, nil,
		cachedIsNotReplayed, onlyTheVeryDocumentOfTheClientIsCached, theCacheLastsAnHour, noCacheAsksForFreshEvidence,
		onlyCompletedEvidenceIsCached, aNewBrandOrCertificateEndsTheCache)
}

func cachedIsNotReplayed(t testing.TB, w *world) {
	c := w.client(t)
	first := c.issue("a", referenced("r")).created()
	cached := first.Results[0]
	cached.Cached = true
	assert.Equal(t, wire.Answer{Charged: 1, Results: []wire.Result{cached}}, c.issue("b", referenced("r")).created())
	assert.Equal(t, wire.Answer{Replayed: true, Charged: 1, Results: []wire.Result{cached}}, c.issue("b", referenced("r")).created())
	assert.Equal(t, wire.Answer{Replayed: true, Charged: 1, Results: first.Results}, c.issue("a", referenced("r")).created())

	file := c.issue("c", referenced("r"), asPDF...).is(201)
	assert.Equal(t, "true", file.header.Get("Evidence-Cached"))
	assert.Equal(t, "false", file.header.Get("Idempotent-Replayed"))
	assert.Equal(t, cached.SHA256, sha256Hex(file.body))
	assert.Equal(t, cached, c.issued(referenced("r"), async...), "there is nothing to wait for")

	assert.Equal(t, wire.Totals{Documents: 4, Cached: 3, Charged: 4}, c.usage().Totals)
	assert.EqualValues(t, 1, c.jobs().started.Load())
}

func onlyTheVeryDocumentOfTheClientIsCached(t testing.TB, w *world) {
	c := w.client(t)
	assert.NotEqual(t, c.issued(plain).ID, c.issued(plain).ID, "without a reference, two real events can look alike")
	c.issued(referenced("r"))
	assert.False(t, c.issued(`{"title": "Consent record.", "reference": "r"}`).Cached)
	assert.False(t, w.client(t).issued(referenced("r")).Cached)
}

func theCacheLastsAnHour(t testing.TB, w *world) {
	c := w.client(t)
	c.issued(referenced("r"))
	w.pass(t, time.Hour-time.Second)
	c.logIn()
	assert.True(t, c.issued(referenced("r")).Cached)
	w.pass(t, time.Second)
	assert.False(t, c.issued(referenced("r")).Cached, "a hit does not prolong it")

	w.pass(t, 24*time.Hour)
	c.logIn()
	c.issued(referenced("dated ahead"))
	w.pass(t, -24*time.Hour)
	assert.False(t, c.issued(referenced("dated ahead")).Cached, "its age is not known")
}

func noCacheAsksForFreshEvidence(t testing.TB, w *world) {
	c := w.client(t)
	old, renewed := c.issued(referenced("r")), c.issued(referenced("r"), fresh...)
	assert.False(t, renewed.Cached)
	assert.NotEqual(t, old.ID, renewed.ID)
}

func onlyCompletedEvidenceIsCached(t testing.TB, w *world) {
	c := w.patientClient(t)
	c.jobs().failing.Store(true)
	c.issue("failed", referenced("r")).refused(500, "evidence_failed")
	c.jobs().failing.Store(false)

	release := c.hold()
	first := c.issue("a", referenced("r"), async...).accepted().Results[0]
	second := c.issue("b", referenced("r"), async...).accepted().Results[0]
	assert.NotEqual(t, first.ID, second.ID)
	release()

	for _, result := range []wire.Result{first, second} {
		c.erase(c.settled(result.ID).ID).is(204)
	}
	assert.False(t, c.issued(referenced("r")).Cached)
}

func aNewBrandOrCertificateEndsTheCache(t testing.TB, w *world) {
	c := w.client(t)
	c.issued(referenced("r"))
	for _, brand := range []store.Settings{{DisplayName: new("Example Stores")}, {Color: new("#205080")}} {
		c.set(brand)
		assert.False(t, c.issued(referenced("r")).Cached)
		assert.True(t, c.issued(referenced("r")).Cached)
	}
	w.jobs.renewed.Store(true)
	renewed := func() bool { return strings.Contains(w.metrics(t), `certificate="renewed"`) }
	t.Cleanup(func() {
		w.jobs.renewed.Store(false)
		await(t, func() bool { return !renewed() })
	})
	await(t, renewed)
	assert.False(t, c.issued(referenced("r")).Cached)
}
