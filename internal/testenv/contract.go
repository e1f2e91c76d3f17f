package testenv

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Contract returns the sample contract: a lease of two pages, printed by a browser.
func Contract(t testing.TB) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(Root(t), "testdata", "contract", "lease.pdf"))
	require.NoError(t, err)
	return content
}
