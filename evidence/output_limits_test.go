package evidence_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
)

func TestLimitsOnTheOutputAreWholeNumbers(t *testing.T) {
	doc, err := evidence.Parse([]byte(`{"title": "T", "output": {"imageDPI": 200, "max_bytes": 4.5e6, "max_pages": 18.0}}`))
	require.NoError(t, err)
	assert.Equal(t, evidence.Output{ImageDPI: 200, MaxBytes: 4_500_000, MaxPages: 18}, doc.Output)

	for member, cause := range map[string]string{
		`"max_bytes": "4 MB"`: "a number of bytes, such as 4500000",
		`"max_bytes": 4.5`:    "a whole number of bytes from 1000 up",
		`"max_pages": 0`:      "a whole number of pages from 1 up",
		`"image_dpi": 30`:     "dots per inch from 72 up",
	} {
		_, err := evidence.Parse([]byte(`{"title": "T", "output": {` + member + `}}`))
		assert.ErrorContains(t, err, cause)
	}
}

func TestCostAllowsForReducingAndForEachUseOfALongImage(t *testing.T) {
	cost := func(height, uses int, output string) float64 {
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 1000, height))))
		sections := bytes.Repeat(fmt.Appendf(nil, `{"image": %q},`, base64.StdEncoding.EncodeToString(file.Bytes())), uses)
		doc, err := evidence.Parse(fmt.Appendf(nil, `{"title": "T", "sections": [%s {}], "output": {%s}}`, sections, output))
		require.NoError(t, err)
		return float64(doc.Cost)
	}
	usual := cost(1000, 1, "")
	assert.InEpsilon(t, usual, cost(1000, 1, `"max_pages": 9`), 0.01)
	assert.Greater(t, cost(1000, 1, `"max_bytes": 99999`), 4*usual)
	assert.InEpsilon(t, usual, cost(1000, 2, ""), 0.1)
	assert.InEpsilon(t, 2*cost(3000, 1, ""), cost(3000, 2, ""), 0.1)
}
