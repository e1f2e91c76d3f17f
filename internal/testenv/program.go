// Package testenv gives tests the real parts they run against: samples, servers and outside validators.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// Program returns the path of an outside program. Without it the test is skipped, or fails under CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, name)
	}
	return path
}

// Skip ends a test that lacks something `make tools` installs, and notes it for the summary of `make test`.
func Skip(t testing.TB, missing string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed, and CI may skip nothing", missing)
	}
	if list := os.Getenv("VIDIMUS_TEST_SKIPS"); list != "" {
		file, err := os.OpenFile(list, os.O_APPEND|os.O_WRONLY, 0)
		require.NoError(t, err)
		defer file.Close()
		_, err = fmt.Fprintf(file, "  %s: %s\n", missing, t.Name())
		require.NoError(t, err)
	}
	t.Skipf("%s is not installed", missing)
}
