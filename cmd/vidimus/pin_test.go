//go:build cgo

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing/signingtest"
)

func TestProcessesThatShareAFolderTryAWrongPINOnce(t *testing.T) {
	authority, _ := newAuthority(t, signingtest.TSAOptions{})
	dir := t.TempDir()
	t.Setenv("SOFTHSM2_CONF", filepath.Join(dir, "softhsm2.conf"))
	token := authority.NewSigner(nil).WriteToken(testenv.Program(t, "softhsm2-util"), dir)
	require.NoError(t, os.WriteFile(token.KeyPasswordFile, []byte("wrong horse"), 0o600))

	outputs := make([]string, 4)
	var all sync.WaitGroup
	for i := range outputs {
		all.Go(func() {
			serve := exec.CommandContext(t.Context(), "vidimus", "serve", "--listen", "127.0.0.1:0", "--data", dir,
				"--key", token.Key, "--cert", token.Cert, "--key-password-file", token.KeyPasswordFile)
			output, _ := serve.CombinedOutput()
			outputs[i] = string(output)
			assert.Equal(t, exitPIN, serve.ProcessState.ExitCode(), "%s", output)
		})
	}
	all.Wait()
	said := strings.Join(outputs, "")
	assert.Equal(t, 1, strings.Count(said, "CKR_PIN_INCORRECT"), said)
	assert.Equal(t, len(outputs)-1, strings.Count(said, "it was not tried"), said)

	unit, err := os.ReadFile(filepath.Join(testenv.Root(t), "deploy", "vidimus.service"))
	require.NoError(t, err)
	assert.Contains(t, string(unit), "\nRestartPreventExitStatus="+strconv.Itoa(exitPIN)+"\n")
}
