package archive

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSubtypeIsAlwaysAPlainMediaType(t *testing.T) {
	for mediaType, want := range map[string]string{
		"text/CSV; charset=utf-8": "text#2Fcsv",
		"image/svg+xml":           "image#2Fsvg+xml",
		"":                        "application#2Foctet-stream",
		"a/b%c":                   "application#2Foctet-stream",
	} {
		assert.Equal(t, want, subtype(mediaType))
	}
}
