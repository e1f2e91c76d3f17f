package evidence_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
)

func TestADocumentIsTheSameInABatch(t *testing.T) {
	var samples []string
	for _, name := range testenv.SampleNames(t) {
		samples = append(samples, string(testenv.Sample(t, name)))
	}
	body := []byte("\ufeff" + batchOf(samples...))
	batch, err := evidence.ReadBatch(body)
	require.NoError(t, err)

	require.Len(t, batch.Documents, len(samples))
	for i, sample := range samples {
		assert.Equal(t, parse(t, sample), batch.Documents[i])
	}
	assert.Equal(t, fingerprint(t, string(body)), batch.Fingerprint)
}

func TestRowsCountForEachDocumentOfABatch(t *testing.T) {
	_, err := evidence.ReadBatch([]byte(batchOf(repeated(titled(tableOf(1, evidence.MaxRows/2+1)), 2))))
	assert.NoError(t, err)
}

func TestBatchRefusals(t *testing.T) {
	for body, pointers := range map[string][]string{
		`[{"title":"T"}]`: {""},
		`{"title":"T"}`:   {"/title", "/documents"},
		batchOf():         {"/documents"},
		batchOf(`{"title":"T"}`, `{}`, `null`, titled(`"facts":[7]`)): {"/documents/1/title", "/documents/2", "/documents/3/facts/0"},
	} {
		batch, err := evidence.ReadBatch([]byte(body))
		assert.Nil(t, batch)
		var got []string
		for _, fieldErr := range errorsOf(t, err) {
			got = append(got, fieldErr.Pointer)
		}
		assert.Equal(t, pointers, got, body)
	}
}
