package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// runGuide runs a page's sh blocks against a new service, and returns the folder that they ran in.
func runGuide(t *testing.T, page string) (dir string) {
	bash, dir := testenv.Program(t, "bash"), t.TempDir()
	testenv.Program(t, "curl")
	guide, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", page))
	require.NoError(t, err)
	var script string
	for _, block := range regexp.MustCompile("(?ms)^```sh\n(.*?)^```$").FindAllSubmatch(guide, -1) {
		script += string(block[1])
	}
	require.NoError(t, os.Symlink(filepath.Join(testenv.Root(t), "testdata"), filepath.Join(dir, "testdata")))

	front := startSealingFront(t)
	program := exec.Command(bash, "-eu", "-o", "pipefail", "-c", strings.ReplaceAll(script, "http://127.0.0.1:8080", front.url))
	program.Dir, program.Env = dir, append(os.Environ(), "TOKEN="+front.token, "no_proxy=127.0.0.1")
	output, err := program.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.EqualValues(t, 1, front.totals().Charged)
	return dir
}

func TestTheLogGuideWorks(t *testing.T) {
	testenv.Program(t, "jq")
	assert.FileExists(t, filepath.Join(runGuide(t, "log.md"), "facts", "audit-log.jsonl"))
}

func TestTheContractGuideWorks(t *testing.T) {
	dir := runGuide(t, "contracts.md")
	sealed, caFile := filepath.Join(dir, "lease-signed.pdf"), filepath.Join(dir, "ca.pem")
	require.NoError(t, testenv.CheckSignatures(t, caFile, sealed))
}
