package main

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestProgressIsShownOnATerminalOnly(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	data := filepath.Join(dir, "data")
	require.Equal(t, http.StatusCreated, startFront(t, "--data", data).as(addClient(t, data)).issue("key", receipt).status)
	for label, line := range map[string]string{
		"Rendering": `vidimus render "$SAMPLES" -o "$(mktemp -d -p .)"`,
		"Copying":   `vidimus backup "$(mktemp -u -p .)"`,
		"Checking":  `vidimus audit`,
	} {
		outputOf := func(program string, args ...string) string {
			command := exec.Command(program, args...)
			command.Dir = dir
			command.Env = append(os.Environ(), "SHELL=/bin/sh", "SAMPLES="+filepath.Join(testenv.Root(t), "testdata", "samples"))
			output, err := command.CombinedOutput()
			require.NoError(t, err, "%s", output)
			return string(output)
		}
		assert.Regexp(t, label+` +\d+%`, outputOf(testenv.Program(t, "script"), "--quiet", "--return", "--command", line, os.DevNull))
		assert.NotContains(t, outputOf("sh", "-c", line), label)
	}
}
