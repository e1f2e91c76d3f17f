package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		require.NotEqual(t, dir, filepath.Dir(dir), "no go.mod above the working folder")
		dir = filepath.Dir(dir)
	}
}

// Sample returns the sample document of that name, such as "minimal".
func Sample(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(Root(t), "testdata", "samples", name+".json"))
	require.NoError(t, err)
	return content
}

// SampleNames lists every sample document.
func SampleNames(t testing.TB) []string {
	t.Helper()
	files, err := os.ReadDir(filepath.Join(Root(t), "testdata", "samples"))
	require.NoError(t, err)
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".json"))
	}
	return names
}
