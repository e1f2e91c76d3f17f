package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/signing/signingtest"
)

const respondAsync = "Prefer: respond-async"

func (c apiCaller) awaitCharges(want int64) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); c.totals().Charged < want; time.Sleep(20 * time.Millisecond) {
		require.True(c.t, time.Now().Before(deadline), c.Log())
	}
	assert.Equal(c.t, wire.Totals{Documents: want, Charged: want}, c.totals())
}

func TestAFirstStartPrintsCommandsThatFetchAPDF(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	front := startFront(t)
	require.Eventually(t, func() bool { return strings.Contains(front.Log(), "}]}'") }, time.Minute, 10*time.Millisecond)
	_, commands, _ := strings.Cut(front.Log(), "terminal:\n\n")
	commands, _, _ = strings.Cut(commands, "\n\n")

	paste := exec.Command("sh", "-ec", commands)
	paste.Dir = t.TempDir()
	output, err := paste.CombinedOutput()
	require.NoError(t, err, "%s", output)
	pdf, err := os.ReadFile(filepath.Join(paste.Dir, "first.pdf"))
	require.NoError(t, err)
	assert.Equal(t, "%PDF-", string(pdf[:5]))

	output, err = exec.Command("vidimus", "serve", "--listen", "127.0.0.1:0", "--data", filepath.Join(front.Dir, "data")).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "another vidimus is serving")

	front.Signal(syscall.SIGTERM)
	front.Wait()
	front.Start()
	front.Signal(syscall.SIGTERM)
	front.Wait()
	assert.Equal(t, 1, strings.Count(front.Log(), "vs_"), "the secret is shown once")
	assert.NotContains(t, front.Log(), "vt_")
}

func TestACallCutShortByACrashIsFinishedAndChargedOnce(t *testing.T) {
	t.Parallel()
	data, document := t.TempDir(), testenv.Sample(t, "signing-audit")
	client := addClient(t, data)
	authority := signingtest.NewAuthority()
	defer authority.Close()
	tsa := authority.NewTSA(signingtest.TSAOptions{})
	doomed := startFront(t, "--data", data, "--tsa", tsa.URL).as(client)
	tsa.Close() // which keeps the call pending
	accepted := decode[wire.Answer](t, doomed.issue("key", document, respondAsync), http.StatusAccepted)
	doomed.Kill()

	restarted := apiCaller{startFront(t, "--data", data), doomed.token}
	restarted.awaitCharges(1)
	replay := decode[wire.Answer](t, restarted.issue("key", document), http.StatusCreated)
	assert.True(t, replay.Replayed)
	assert.Equal(t, accepted.Results[0].ID, replay.Results[0].ID)
	restarted.awaitCharges(1)
}

func TestSIGTERMFinishesTheAcceptedWork(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	client := addClient(t, data)
	caller := startFront(t, "--data", data).as(client)
	batch := `{"documents": [` + strings.Repeat(`{"title": "One"},`, 19) + `{"title": "Last"}]}`
	decode[wire.Answer](t, caller.do(http.MethodPost, wire.PathBatch, []byte(batch), "Idempotency-Key: key", respondAsync), http.StatusAccepted)
	caller.Signal(syscall.SIGTERM)
	caller.Wait()
	assert.Contains(t, string(mustRun(t, "audit", "--data", data)), "PDFs checked: 20. Charges checked: 20. All is in order.")
}

func TestAFullDiskRefusesCallsAndLosesNothing(t *testing.T) {
	t.Parallel()
	data, document := t.TempDir(), testenv.Sample(t, "minimal")
	client := addClient(t, data)
	cramped := startFrontUnder(t, []string{"sh", "-c", `ulimit -f 4096 && exec "$@"`, "sh"}, "--data", data).as(client)

	var accepted int64
	for ; ; accepted++ {
		answer := cramped.issue(fmt.Sprint(accepted), document, respondAsync)
		if answer.status != http.StatusAccepted {
			require.Equal(t, http.StatusServiceUnavailable, answer.status, "%s", answer.body)
			break
		}
		require.Less(t, accepted, int64(1000), "the disk never filled")
	}
	listed := decode[wire.Page](t, cramped.get(wire.PathEvidence+"?limit=500"), http.StatusOK)
	assert.Len(t, listed.Items, int(accepted))
	cramped.Kill()

	apiCaller{startFront(t, "--data", data), cramped.token}.awaitCharges(accepted)
	mustRun(t, "audit", "--data", data)
}

func TestABackupTakenUnderLoadRestoresAndMovesToPostgreSQL(t *testing.T) {
	t.Parallel()
	data, copied, document := t.TempDir(), filepath.Join(t.TempDir(), "copy"), testenv.Sample(t, "minimal")
	client := addClient(t, data)
	live := startFront(t, "--data", data).as(client)
	first := decode[wire.Answer](t, live.issue("first", document), http.StatusCreated)
	pdf, roots := live.get(first.Results[0].URL), live.get("/ca.pem")

	backedUp := make(chan struct{})
	var load sync.WaitGroup
	for caller := range 3 {
		load.Go(func() {
			for n := 0; ; n++ {
				answer, err := live.try(http.MethodPost, wire.PathEvidence, document, fmt.Sprintf("Idempotency-Key: %d-%d", caller, n))
				if !assert.NoError(t, err) || !assert.Equal(t, http.StatusCreated, answer.status) {
					return
				}
				select {
				case <-backedUp:
					return
				default:
				}
			}
		})
	}
	mustRun(t, "backup", copied, "--data", data)
	close(backedUp)
	load.Wait()
	require.Error(t, exec.Command("vidimus", "backup", copied, "--data", data).Run(), "an earlier backup is never overwritten")

	holdsAll := func(where ...string) {
		mustRun(t, append([]string{"audit"}, where...)...)
		restored := apiCaller{startFront(t, where...), live.token}
		defer restored.Kill()
		replay := decode[wire.Answer](t, restored.issue("first", document), http.StatusCreated)
		assert.True(t, replay.Replayed)
		assert.Equal(t, first.Results, replay.Results)
		assert.Equal(t, pdf, restored.get(first.Results[0].URL))
		assert.Equal(t, roots, restored.get("/ca.pem"))
	}
	holdsAll("--data", copied)

	database := testenv.Database(t)
	output, err := exec.Command("vidimus", "migrate", "--data", data, "--database", database).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "stop it first")
	mustRun(t, "migrate", "--data", copied, "--database", database)
	holdsAll("--data", copied, "--database", database)

	dump, restored := filepath.Join(t.TempDir(), "vidimus.dump"), testenv.Database(t)
	for _, step := range []*exec.Cmd{
		exec.Command(testenv.Program(t, "pg_dump"), "--format=custom", "--file="+dump, database),
		exec.Command(testenv.Program(t, "pg_restore"), "--no-owner", "--single-transaction", "--dbname="+restored, dump),
	} {
		output, err := step.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	holdsAll("--data", copied, "--database", restored)
}

func TestServingTLS(t *testing.T) {
	t.Parallel()
	// The test server lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "tls.pem")
	require.NoError(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	front := startFront(t, "--tls-cert", file, "--tls-key", file)
	response, err := lender.Client().Get(strings.Replace(front.url, "http:", "https:", 1) + "/readyz")
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusOK, response.StatusCode)
}
