package documents_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/benchmarks/documents"
	"vidimus/evidence"
	"vidimus/internal/testenv"
)

func varier(t *testing.T, source []byte, seed uint64) *documents.Varier {
	t.Helper()
	v, err := documents.New("test", source, seed)
	require.NoError(t, err)
	return v
}

func parse(t *testing.T, source []byte) *evidence.Document {
	t.Helper()
	doc, err := evidence.Parse(source)
	require.NoError(t, err, "%.2000s", source)
	return doc
}

func TestVariationsAreValidDistinctAndOfTheSameSize(t *testing.T) {
	photo, err := documents.Photo(64, 48)
	require.NoError(t, err)
	sources := [][]byte{photo, documents.Attachment(1000), documents.Events(20), documents.Chinese(200)}
	for _, name := range testenv.SampleNames(t) {
		sources = append(sources, testenv.Sample(t, name))
	}
	for _, source := range sources {
		v, seen := varier(t, source, 1), map[evidence.Digest]bool{parse(t, source).Fingerprint: true}
		for n := range 20 {
			seen[parse(t, v.Variation(n)).Fingerprint] = true
			assert.InDelta(t, len(source), len(v.Variation(n)), 2)
		}
		assert.Len(t, seen, 21)
	}
}

func TestAVariationDependsOnItsSeedAndNumberAlone(t *testing.T) {
	source := testenv.Sample(t, "signing-audit")
	assert.Equal(t, varier(t, source, 1).Variation(7), varier(t, source, 1).Variation(7))
	assert.NotEqual(t, varier(t, source, 1).Variation(7), varier(t, source, 2).Variation(7))
}

func TestWordsIDsAndTimesAreNewButRecurWithinADocument(t *testing.T) {
	v := varier(t, testenv.Sample(t, "signing-audit"), 1)
	a, b := parse(t, v.Variation(1)), parse(t, v.Variation(2))
	for word := range strings.FieldsSeq(a.Summary) {
		if len(word) > 5 {
			assert.NotContains(t, b.Summary, word)
		}
	}
	assert.NotEqual(t, a.Reference, b.Reference)
	assert.NotEqual(t, a.Files[0].SHA256, b.Files[0].SHA256)
	assert.NotEqual(t, a.Events[0].At, b.Events[0].At)
	assert.Equal(t, a.Parties[0].Name, a.Events[0].Actor)
}

func TestADocumentAsPeopleWriteItStaysValid(t *testing.T) {
	v := varier(t, []byte("\ufeff"+`{"Title": "caf\u00e9 \"x\" \\", "timeZone": "Europe/Rome", "summary": "",
		"checks": [{"name": "Age", "Result": "PASSED"}], "events": [{"at": "2026-01-02 03:04:05+01", "action": "Sent"}]}`), 1)
	assert.Regexp(t, `^[a-z]{3}é "[a-z]" \\$`, parse(t, v.Variation(1)).Title)

	batch, err := evidence.ReadBatch(v.Batch(0, 3))
	require.NoError(t, err)
	assert.Len(t, batch.Documents, 3)
}

func TestAnInvalidDocumentIsRefusedByName(t *testing.T) {
	_, err := documents.New("order", []byte(`{"titel": "x"}`), 1)
	assert.ErrorContains(t, err, "order")
}
