package behaviour

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestLimitsOnTheOutput(t *testing.T) {
	everywhere(t, nil, imagesAreReducedToMaxBytesOrItDoesNotFit, morePagesThanMaxPagesDoNotFit)
}

func imagesAreReducedToMaxBytesOrItDoesNotFit(t testing.TB, w *world) {
	screenshot, err := os.ReadFile(filepath.Join(testenv.Root(t), "testdata", "dispute", "monitor.png"))
	require.NoError(t, err)
	within := func(limit int) string {
		return fmt.Sprintf(`{"title": "Dispute", "sections": [{"image": %q}], "output": {"max_bytes": %d}}`,
			base64.StdEncoding.EncodeToString(screenshot), limit)
	}
	c := w.client(t)
	c.spends(cost{1, 1, 0}, func() {
		assert.Regexp(t, `output.max_bytes of 30000: it came to \d+ bytes on 1 page, and its images took the most room`,
			c.issue("k", within(30_000)).refused(422, "does_not_fit").Detail)
	})
	result := c.issue("k", within(150_000)).created().Results[0]
	assert.LessOrEqual(t, len(c.get(result.URL).is(200).body), 150_000)
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0], "/sections/0/image was reduced")
}

func morePagesThanMaxPagesDoNotFit(t testing.TB, w *world) {
	within := func(limit int) string {
		return fmt.Sprintf(`{"title": "Dispute", "sections": [{"text": %q}], "output": {"max_pages": %d}}`, strings.Repeat("line\n", 100), limit)
	}
	c := w.client(t)
	c.spends(cost{1, 1, 0}, func() {
		assert.Regexp(t, `output.max_pages of 2: it came to \d+ bytes on 3 pages, and its text took the most room`,
			c.issue("k", within(2)).refused(422, "does_not_fit").Detail)
	})
	assert.Equal(t, 3, c.issue("k", within(3)).created().Results[0].Pages)
}
