package behaviour

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/store"
)

func TestObservability(t *testing.T) {
	everywhere(t, nil, metricsTellWhatHappened, theLogFollowsARequestAndKeepsNoSecret)
}

// measured returns the value of one series, or 0.
func (w *world) measured(t testing.TB, series string) (value float64) {
	for line := range strings.Lines(w.metrics(t)) {
		if text, found := strings.CutPrefix(line, series+" "); found {
			_, err := fmt.Sscan(text, &value)
			require.NoError(t, err)
		}
	}
	return value
}

func metricsTellWhatHappened(t testing.TB, w *world) {
	want := map[string]float64{
		`vidimus_requests_total{code="",method="POST",route="/api/v1/evidence",status="201"}`:                 3,
		`vidimus_requests_total{code="not_found",method="GET",route="/api/v1/evidence/{id}",status="404"}`:    1,
		`vidimus_requests_total{code="method_not_allowed",method="other",route="/api/v1/usage",status="405"}`: 1,
		`vidimus_refusals_total{counter="evidence"}`:                                                          1,
		`vidimus_documents_total{source="new"}`:                                                               2,
		`vidimus_documents_total{source="cached"}`:                                                            1,
		`vidimus_documents_total{source="replayed"}`:                                                          1,
		`vidimus_stage_seconds_count{stage="sign"}`:                                                           1,
		`vidimus_backlog_documents`:                                                                           1,
	}
	for series := range want {
		want[series] += w.measured(t, series)
	}
	c := w.client(t)
	c.set(store.Settings{Evidence: new(3)})
	for _, key := range []string{"a", "a", "b"} {
		c.issue(key, referenced("r")).created()
	}
	c.hold()
	c.issue("c", plain, async...).accepted()
	c.issue("d", plain).limited("evidence")
	c.get(wire.PathEvidence + "/none").is(404)
	c.do("INVENTED", wire.PathUsage, nil).is(405)

	for series, value := range want {
		assert.Equal(t, value, w.measured(t, series), series)
	}
	assert.Positive(t, w.measured(t, "vidimus_worker_capacity"))
	exposed := w.metrics(t)
	assert.Regexp(t, `vidimus_certificate_days_left\{certificate="[0-9a-f]{64}"\} [1-9]`, exposed)
	c.get("/metrics").is(404)

	alerts, err := os.ReadFile(filepath.Join(testenv.Root(t), "deploy", "alerts.yml"))
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`vidimus_\w+`).FindAllString(string(alerts), -1) {
		assert.True(t, strings.Contains(exposed, "\n"+name), "an alert uses %s, which is not exposed", name)
	}
}

func theLogFollowsARequestAndKeepsNoSecret(t testing.TB, w *world) {
	c := w.client(t)
	id := c.issue("private-key", referenced("private-reference")).header.Get("X-Request-Id")
	c.issue("k", `{"private-member": "private-value"}`).is(422)
	c.list("reference=private-reference")
	c.get("/private-path").is(404)
	c.get(wire.PathUsage, "X-Request-Id", "private \"quoted\"")
	assert.Equal(t, "from-the-proxy", c.get(wire.PathUsage, "X-Request-Id", "from-the-proxy").header.Get("X-Request-Id"))

	log := w.log.String()
	assert.Regexp(t, `"request_id":"`+id+`","method":"POST","route":"/api/v1/evidence","status":201,.*"client":"`+c.Name+`"`, log)
	assert.Equal(t, id, c.jobs().requestID.Load())
	for _, secret := range []string{"private", "Consent record", c.secret, c.token} {
		assert.False(t, strings.Contains(log, secret), "the log holds %q", secret)
	}
}
