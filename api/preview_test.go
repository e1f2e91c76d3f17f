package api

import (
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWarningsFitInAHeader(t *testing.T) {
	read := func(warnings ...string) (back []string) {
		header := warningsHeader(warnings)
		assert.Regexp(t, `^[ -~]+$`, header)
		assert.Less(t, len(header), maxWarningsBytes+100)
		require.NoError(t, json.Unmarshal([]byte(header), &back))
		return back
	}
	assert.Empty(t, read())
	assert.Equal(t, []string{"a \"b\" \\ ×\r\n𠮷", "c"}, read("a \"b\" \\ ×\r\n𠮷", "c"))
	long := strings.Repeat("x", 997)
	assert.Equal(t, []string{long, long, long, "7 more warnings do not fit in this header."}, read(slices.Repeat([]string{long}, 10)...))
}
