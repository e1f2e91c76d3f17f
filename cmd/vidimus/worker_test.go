package main

import (
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing/identity"
	"vidimus/worker"
)

// mustRun runs the program to its end, and returns its standard output.
func mustRun(t testing.TB, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command("vidimus", args...)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, "%s%s", output, stderr.String())
	return output
}

func startWorker(t testing.TB, args ...string) *testenv.Process {
	t.Helper()
	return testenv.Serve(t, func() error { return nil }, append([]string{"vidimus", "worker"}, args...)...)
}

func TestWorkerFromStartToStop(t *testing.T) {
	t.Parallel()
	redis, data := testenv.Redis(t), filepath.Join(t.TempDir(), "data")
	output, err := exec.Command("vidimus", "worker", "--redis", redis.URL, "--data", data).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "keygen")
	assert.NoDirExists(t, data, "a worker never makes an identity")

	mustRun(t, "keygen", "--data", data)
	process := startWorker(t, "--redis", redis.URL, "--data", data)
	front := worker.NewRemote(redis.Client(), worker.Installation{}, slog.New(slog.DiscardHandler))
	roots, err := identity.ReadCertificates(filepath.Join(data, identity.RootFile))
	require.NoError(t, err)
	front.SetRoots(worker.Roots{Accepted: [][]byte{roots[0].Raw}})
	defer front.Close()
	await := func(condition func(worker.Fleet) bool) {
		t.Helper()
		require.Eventually(t, func() bool { return condition(front.Fleet()) }, time.Minute, 10*time.Millisecond)
	}
	await(func(fleet worker.Fleet) bool { return fleet.Capacity > 0 })
	job := worker.Job{ID: "id", RequestID: "request-7", Client: "acme", Source: []byte(`{"title": "Confidential"}`)}
	before, err := front.Run(t.Context(), job)
	require.NoError(t, err)

	mustRun(t, "keygen", "--data", data, "--renew")
	process.Signal(syscall.SIGHUP)
	await(func(fleet worker.Fleet) bool {
		return len(fleet.Seals) == 1 && fleet.Seals[0].Certificate != before.Certificate
	})
	after, err := front.Run(t.Context(), job)
	require.NoError(t, err)
	assert.NotEqual(t, before.Certificate, after.Certificate)

	process.Signal(syscall.SIGTERM)
	process.Wait()
	assert.Contains(t, process.Log(), `"request_id":"request-7"`)
	assert.Contains(t, process.Log(), "worker stopped")
	assert.NotContains(t, process.Log(), "Confidential")
}
