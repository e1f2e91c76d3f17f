package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/signing/identity"
	"vidimus/signing/verify"
)

// identityFolder holds a self-issued identity.
type identityFolder string

func newIdentityFolder(t *testing.T) identityFolder {
	folder := t.TempDir()
	mustRun(t, "keygen", "--data", folder)
	return identityFolder(folder)
}

func (f identityFolder) root() string { return filepath.Join(string(f), identity.RootFile) }

func (f identityFolder) rootPEM(t *testing.T) string {
	content, err := os.ReadFile(f.root())
	require.NoError(t, err)
	return string(content)
}

func (f identityFolder) copyTo(t *testing.T, folder string) {
	for _, name := range []string{identity.RootFile, identity.CertFile, identity.KeyFile} {
		content, err := os.ReadFile(filepath.Join(string(f), name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
}

func (f identityFolder) sealsFor(t *testing.T, caller apiCaller) {
	t.Helper()
	roots, err := identity.ReadCertificates(f.root())
	require.NoError(t, err)
	for range 6 {
		answer := caller.do(http.MethodPost, wire.PathEvidence, receipt, "Idempotency-Key: "+rand.Text(), "Accept: application/pdf")
		require.Equal(t, http.StatusCreated, answer.status, "%s", answer.body)
		require.True(t, verify.New(roots, nil).Verify(answer.body, time.Now()).Valid)
	}
}

func awaitLogLine(t *testing.T, process *testenv.Process, text string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(process.Log(), text) }, time.Minute, 10*time.Millisecond, text)
}

func (f *front) awaitReadiness(ready bool) {
	f.t.Helper()
	require.Eventually(f.t, func() bool { return (probe(f.url+"/readyz") == nil) == ready }, time.Minute, 10*time.Millisecond)
}

func TestOnlyWorkersUnderAcceptedRootsGetJobs(t *testing.T) {
	t.Parallel()
	redis, database := testenv.Redis(t), "--database="+testenv.Database(t)
	ours, theirs, next, live := newIdentityFolder(t), newIdentityFolder(t), newIdentityFolder(t), t.TempDir()
	ours.copyTo(t, live)
	var client clientView
	require.NoError(t, json.Unmarshal(mustRun(t, "client", "add", "shop", "--json", database), &client))
	front := startFront(t, "--workers", "0", "--redis", redis.URL, database)
	own := startWorker(t, "--redis", redis.URL, "--data", live)
	front.awaitReadiness(true)
	caller := front.as(client)

	stranger := startWorker(t, "--redis", redis.URL, "--data", string(theirs))
	awaitLogLine(t, stranger, "is not one of this installation's")
	awaitLogLine(t, front.Process, "is not one of this installation's")
	ours.sealsFor(t, caller)
	assert.Equal(t, ours.rootPEM(t), string(caller.get("/ca.pem").body))

	next.copyTo(t, live)
	own.Signal(syscall.SIGHUP)
	awaitLogLine(t, own, "the old signing identity stays")
	ours.sealsFor(t, caller)
	assert.Error(t, exec.Command("vidimus", "root", "add", filepath.Join(live, identity.CertFile), database).Run())
	mustRun(t, "root", "add", next.root(), database)
	awaitLogLine(t, own, "reloaded the signing identity")
	next.sealsFor(t, caller)

	mustRun(t, "root", "retire", next.root(), database)
	awaitLogLine(t, own, "is retired")
	front.awaitReadiness(false)
	assert.Contains(t, string(caller.get("/ca.pem").body), next.rootPEM(t))
	assert.NotContains(t, stranger.Log(), "job sealed")
}

func TestAFrontTakesItsOwnRootsButNoRetiredOne(t *testing.T) {
	t.Parallel()
	first, second, data := newIdentityFolder(t), newIdentityFolder(t), t.TempDir()
	first.copyTo(t, data)
	client, front := addClient(t, data), startFront(t, "--data", data)
	caller := front.as(client)
	second.copyTo(t, data)
	front.Signal(syscall.SIGHUP)
	awaitLogLine(t, front.Process, "reloaded the signing identity")
	second.sealsFor(t, caller)

	var roots []rootView
	require.NoError(t, json.Unmarshal(mustRun(t, "root", "list", "--json", "--data", data), &roots))
	require.Len(t, roots, 2)
	assert.Error(t, exec.Command("vidimus", "root", "retire", roots[0].SHA256[:4], "--data", data).Run())
	mustRun(t, "root", "retire", strings.ToUpper(roots[0].SHA256[:8]), "--data", data)
	mustRun(t, "root", "retire", roots[1].SHA256, "--data", data)
	mustRun(t, "root", "retire", second.root(), "--forget", "--data", data)
	front.awaitReadiness(false)

	front.Kill()
	front = startFront(t, "--data", data)
	awaitLogLine(t, front.Process, "is retired")
	front.awaitReadiness(false)
	caller = front.as(client)
	assert.Equal(t, first.rootPEM(t), string(caller.get("/ca.pem").body))
	mustRun(t, "root", "add", second.root(), "--data", data)
	front.awaitReadiness(true)
	second.sealsFor(t, caller)
}

func TestALostIdentityIsNotReplacedUnasked(t *testing.T) {
	t.Parallel()
	document := filepath.Join(t.TempDir(), "receipt.json")
	require.NoError(t, os.WriteFile(document, receipt, 0o600))
	for _, database := range []string{"", testenv.Database(t)} {
		data := t.TempDir()
		startFront(t, "--data", data, "--database="+database).Kill()
		files, err := filepath.Glob(filepath.Join(data, "*.pem"))
		require.NoError(t, err)
		for _, file := range files {
			require.NoError(t, os.Remove(file))
		}
		commands := [][]string{{"serve", "--listen=127.0.0.1:0", "--database=" + database}}
		if database == "" {
			commands = append(commands, []string{"render", document, "-o", document + ".pdf"})
		}
		for _, command := range commands {
			output, err := exec.CommandContext(t.Context(), "vidimus", append(command, "--data", data)...).CombinedOutput()
			require.Error(t, err)
			assert.Contains(t, string(output), "restore ca.pem, cert.pem and key.pem")
			assert.NoFileExists(t, filepath.Join(data, identity.RootFile))
		}
		mustRun(t, "keygen", "--data", data)
		startFront(t, "--data", data, "--database="+database).awaitReadiness(true)
	}
}

func TestListingRootsChangesNoRecord(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	require.NoError(t, os.CopyFS(data, os.DirFS(filepath.Join(testenv.Root(t), "testdata", "formats", "1", "data"))))
	database := func() []byte {
		content, err := os.ReadFile(filepath.Join(data, "vidimus.db"))
		require.NoError(t, err)
		return content
	}
	before := database()
	assert.Contains(t, string(mustRun(t, "root", "list", "--data", data)), " accepted ")
	assert.True(t, bytes.Equal(before, database()))
}
