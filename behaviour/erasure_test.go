package behaviour

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
)

func TestErasure(t *testing.T) {
	everywhere(t, nil, erasureKeepsTheDigestAndTheCharge, erasureLeavesNoFactBehind, aFailedBatchDoesNotBringAnErasedDocumentBack)
}

func erasureKeepsTheDigestAndTheCharge(t testing.TB, w *world) {
	c := w.client(t)
	documents := []string{referenced("r"), plain}
	results := c.batch("batch", documents).created().Results
	c.issue("cached", referenced("r")).created()
	erased := results[0]
	c.erase(erased.ID).is(204)
	c.erase(erased.ID).is(204)

	erased.Status, erased.Reference, erased.ErasedAt = wire.Erased, "", w.now().UTC()
	assert.Equal(t, erased, c.result(erased.ID))
	assert.Equal(t, []wire.Result{results[1], erased}, c.list("").Items)
	assert.Empty(t, c.list("reference=r").Items)
	c.get(erased.URL).refused(410, "erased")
	c.get(erased.URL, "If-None-Match", `"`+erased.SHA256+`"`).refused(410, "erased")
	c.spends(cost{1, 0, 0}, func() {
		assert.Equal(t, wire.Answer{Replayed: true, Charged: 2, Results: []wire.Result{erased, results[1]}}, c.batch("batch", documents).created())
	})
	c.issue("cached", referenced("r"), asPDF...).refused(410, "erased")
	c.get(results[1].URL).is(200)
	assert.EqualValues(t, 3, c.usage().Charged)
}

func aFailedBatchDoesNotBringAnErasedDocumentBack(t testing.TB, w *world) {
	c := w.client(t)
	c.jobs().failing.Store(true)
	documents := []string{plain, referenced("r")}
	c.erase(c.batch("batch", documents).refused(500, "evidence_failed").IDs[1]).is(204)
	c.jobs().failing.Store(false)
	c.spends(cost{1, 0, 0}, func() {
		assert.Contains(t, c.batch("batch", documents).refused(410, "erased").Detail, "/documents/1 has been erased")
	})
}

func erasureLeavesNoFactBehind(t testing.TB, w *world) {
	c := w.client(t)
	c.listen(500) // so the webhooks stay in the outbox
	fact := rand.Text()
	// The long summary spills over several database pages.
	document := fmt.Sprintf(`{"title": %q, "reference": %[1]q, "record": {"tags": [%[1]q]}, "summary": %q}`, fact, strings.Repeat(fact+" ", 1500))
	result := c.issue(fact, document).created().Results[0]
	c.issued(document)
	c.jobs().failing.Store(true)
	failed := c.issue("failed", document, fresh...).refused(500, "evidence_failed")
	c.jobs().failing.Store(false)
	titled := c.issued(fmt.Sprintf(`{"title": %q}`, fact))
	c.placeHold(titled.ID, `{"reason": "`+fact+`"}`).is(204)
	c.releaseHold(titled.ID).is(204)
	c.list("tag=" + fact)
	require.NotEmpty(t, w.placesWith(t, fact), "the search can find it")

	c.erase(result.ID).is(204)
	c.erase(failed.IDs[0]).is(204)
	c.erase(titled.ID).is(204)
	assert.Empty(t, w.placesWith(t, fact))
	c.issue("failed", document).refused(410, "erased")
}

// placesWith names the files, Redis keys and logs that hold text.
func (w *world) placesWith(t testing.TB, text string) (places []string) {
	note := func(place string, content []byte) {
		if bytes.Contains(content, []byte(text)) {
			places = append(places, place)
		}
	}
	note("the log", []byte(w.log.String()))
	files, err := filepath.Glob(filepath.Join(w.config.DataDir, "*"))
	require.NoError(t, err)
	for _, file := range files {
		note(file, readElsewhere(t, file))
	}
	if w.redis != nil {
		client := w.redis.Client()
		require.NoError(t, client.ConfigSet(t.Context(), "rdbcompression", "no").Err())
		require.NoError(t, client.Save(t.Context()).Err())
		dump, err := os.ReadFile(filepath.Join(w.redis.Dir, "dump.rdb"))
		require.NoError(t, err)
		note("Redis", dump)
	}
	if w.postgres {
		dump := exec.Command(testenv.Program(t, "pg_dump"), "--data-only", w.config.Database)
		dump.Env = append(os.Environ(), "PGOPTIONS=-c bytea_output=escape")
		rows, err := dump.Output()
		require.NoError(t, err)
		note("PostgreSQL", rows)
	}
	return places
}

// readElsewhere reads a file in another process: closing it in this one would drop SQLite's locks on it.
func readElsewhere(t testing.TB, file string) []byte {
	content, err := exec.Command("cat", file).Output()
	require.NoError(t, err)
	return content
}
