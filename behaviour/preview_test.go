package behaviour

import (
	"bytes"
	"encoding/json/v2"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/store"
)

func TestPreview(t *testing.T) {
	everywhere(t, func(config *service.Config) { config.Runner = limitedRunner{config.Runner} },
		aPreviewIsMarkedAndLeavesNothing,
		aPreviewHasThePagesAndWarningsOfItsEvidence,
		aPreviewIsRefusedAsItsEvidenceWouldBe,
		aPreviewIsHeldToTheEvidenceLimit,
		aPreviewThatCannotBeDrawnSaysSo,
	)
}

func (c *caller) preview(document string) *reply {
	c.t.Helper()
	return c.do(http.MethodPost, wire.PathPreview, strings.NewReader(document))
}

func (r *reply) pageTexts() []string {
	r.t.Helper()
	extract := exec.Command(testenv.Program(r.t, "pdftotext"), "-raw", "-", "-")
	extract.Stdin = bytes.NewReader(r.body)
	text, err := extract.Output()
	require.NoError(r.t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\f"), "\f")
}

func aPreviewIsMarkedAndLeavesNothing(t testing.TB, w *world) {
	c := w.client(t)
	fact := "previewed-" + c.Name + "-fact"
	var preview *reply
	c.spends(cost{1, 1, 0}, func() { preview = c.preview(referenced(fact)).is(200) })
	assert.Equal(t, "application/pdf", preview.header.Get("Content-Type"))
	assert.Contains(t, preview.header.Get("RateLimit"), `"evidence";r=59`)
	assert.Contains(t, preview.pageTexts()[0], "Preview · Not evidence")
	assert.NotContains(t, string(preview.body), "/ByteRange")

	assert.Empty(t, c.list("").Items)
	assert.Zero(t, c.usage().Documents)
	await(t, func() bool { return len(w.placesWith(t, fact)) == 0 }) // Redis forgets a job a moment after its answer
	w.visitor(t).upload("/verify", "file", preview.body).is(404)
	assert.False(t, c.issued(referenced(fact)).Cached)
}

func aPreviewHasThePagesAndWarningsOfItsEvidence(t testing.TB, w *world) {
	c := w.client(t)
	sent := form{"recording", recording, "document", `{"title": "Call \u0007", "language": "sw", "summary": "` + strings.Repeat(`A line\n`, 100) +
		`", "files": [{"name": "call.opus", "part": "recording"}]}`}
	result := c.postForm(wire.PathEvidence, "k", sent).created().Results[0]
	require.Len(t, result.Warnings, 2)

	preview := c.postForm(wire.PathPreview, "k", sent).is(200) // A key means nothing to it.
	var warnings []string
	require.NoError(t, json.Unmarshal([]byte(preview.header.Get(wire.HeaderWarnings)), &warnings))
	assert.Equal(t, result.Warnings, warnings)
	assert.Equal(t, strconv.Itoa(result.Pages), preview.header.Get(wire.HeaderPages))
	assert.Len(t, preview.pageTexts(), result.Pages)
}

func aPreviewIsRefusedAsItsEvidenceWouldBe(t testing.TB, w *world) {
	c := w.client(t)
	for document, want := range map[string]cost{
		`{"title": `:           {standard: 1},
		`{"summary": "Alone"}`: {standard: 1},
		referenced("oversize"): {standard: 1, evidence: 1},
	} {
		var got wire.Problem
		c.spends(want, func() { got = decode[wire.Problem](c.preview(document)) })
		real := decode[wire.Problem](c.issue(document, document))
		real.Instance, real.IDs = wire.PathPreview, got.IDs
		assert.Equal(t, real, got)
		assert.Empty(t, got.IDs)
	}
	c.spends(cost{standard: 1}, func() {
		c.do(http.MethodPost, wire.PathPreview+"?seal=true", strings.NewReader(plain)).refused(400, "invalid_parameter")
	})
	w.visitor(t).preview(plain).refused(401, "invalid_token")
}

func aPreviewIsHeldToTheEvidenceLimit(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Evidence: new(1)})
	c.preview(plain).is(200)
	c.spends(cost{}, func() {
		c.preview(plain).limited("evidence")
		c.issue("k", plain).limited("evidence")
	})
}

func aPreviewThatCannotBeDrawnSaysSo(t testing.TB, w *world) {
	c := w.client(t)
	c.jobs().failing.Store(true)
	c.spends(cost{1, 1, 0}, func() { c.preview(plain).refused(500, "evidence_failed") })
	assert.EqualValues(t, 1, c.jobs().started.Load())
}
