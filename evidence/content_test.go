package evidence_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"vidimus/evidence"
)

func TestContentThatNoEncoderWroteIsRefused(t *testing.T) {
	for _, content := range []string{"Agreed", "/tmp/contracts", "SGVsbG8sIHdvcm"} {
		_, err := evidence.Parse([]byte(`{"title":"T","files":[{"name":"f","content":"` + content + `"}]}`))
		assert.ErrorContains(t, err, "is not base64: it is plain text, was cut off", content)
	}
}
