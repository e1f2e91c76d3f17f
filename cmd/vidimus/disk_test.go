package main

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/benchmarks/documents"
	"vidimus/internal/testenv"
)

func runOn(t *testing.T, disk *testenv.Disk, words ...string) []byte {
	t.Helper()
	output, err := disk.Command(words...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return output
}

func serveOn(t *testing.T, disk *testenv.Disk) (apiCaller, clientView) {
	var client clientView
	require.NoError(t, json.Unmarshal(runOn(t, disk, "vidimus", "client", "add", "shop", "--data", disk.Dir, "--json",
		"--standard", "1000000", "--evidence", "1000000"), &client))
	return startFrontUnder(t, disk.Launcher, "--data", disk.Dir).as(client), client
}

func (c apiCaller) awaitReadiness(status int) (body string) {
	c.t.Helper()
	require.Eventually(c.t, func() bool {
		answer, err := c.try(http.MethodGet, "/readyz", nil)
		body = string(answer.body)
		return err == nil && answer.status == status
	}, time.Minute, 20*time.Millisecond)
	return body
}

func (c apiCaller) erase(id string) {
	c.t.Helper()
	answer := c.do(http.MethodDelete, wire.PathEvidence+"/"+id, nil)
	require.Equal(c.t, http.StatusNoContent, answer.status, "%s\n%s", answer.body, c.Log())
}

func (c apiCaller) issueTitled(key string) wire.Result {
	c.t.Helper()
	// Erasure frees whole pages of the database, so the PDF should take several.
	return decode[wire.Answer](c.t, c.issue(key, documents.Attachment(12<<10)), http.StatusCreated).Results[0]
}

// worksWhileFull checks all that must work on a full disk, before and after a crash.
func (c apiCaller) worksWhileFull(client clientView, kept wire.Result) {
	for range 2 {
		assert.Contains(c.t, c.awaitReadiness(http.StatusServiceUnavailable), "no room")
		assert.Equal(c.t, http.StatusServiceUnavailable, c.issue("refused", []byte(`{"title": "Refused"}`)).status)
		assert.Equal(c.t, kept.SHA256, hexDigest(c.as(client).get(kept.URL).body))
		c.Kill()
		c.Start()
	}
}

func TestErasingMakesRoomOnADiskThatEvidenceFilled(t *testing.T) {
	t.Parallel()
	disk := testenv.NewDisk(t, 6)
	caller, client := serveOn(t, disk)
	var issued []wire.Result
	for caller.get("/readyz").status == http.StatusOK {
		issued = append(issued, caller.issueTitled(fmt.Sprint(len(issued))))
	}
	caller.worksWhileFull(client, issued[0])
	for _, result := range issued[:len(issued)/2] {
		caller.erase(result.ID)
	}
	caller.awaitReadiness(http.StatusOK)
	for n := range len(issued) / 4 {
		caller.issueTitled(fmt.Sprint("again-", n))
	}
	runOn(t, disk, "vidimus", "audit", "--data", disk.Dir)
}

func TestTheServiceOutlastsADiskThatSomethingElseFilled(t *testing.T) {
	t.Parallel()
	disk := testenv.NewDisk(t, 16)
	caller, client := serveOn(t, disk)
	var issued []wire.Result
	for n := range 30 {
		issued = append(issued, caller.issueTitled(fmt.Sprint(n)))
	}
	filler := filepath.Join(disk.Outside, "filler")
	// It goes on growing, as a log does, into whatever room the service gives back.
	fill := func() bool {
		file, err := os.OpenFile(filler, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		if assert.NoError(t, err) {
			defer file.Close()
			_, err = file.Write(make([]byte, 16<<20))
			assert.ErrorIs(t, err, syscall.ENOSPC)
		}
		return strings.Contains(caller.Log(), "is full")
	}
	require.Eventually(t, fill, time.Minute, 100*time.Millisecond)
	caller.erase(issued[1].ID)
	fill()
	caller.worksWhileFull(client, issued[0])

	require.NoError(t, os.Remove(filler))
	caller.awaitReadiness(http.StatusOK)
	caller.issueTitled("refused")
	runOn(t, disk, "vidimus", "audit", "--data", disk.Dir)
}

func TestAuditAndBackupWorkOnAReadOnlyMount(t *testing.T) {
	t.Parallel()
	for _, end := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		disk, backup := testenv.NewDisk(t, 16), t.TempDir()
		caller, _ := serveOn(t, disk)
		caller.issueTitled("key")
		caller.Signal(end)
		caller.Wait()
		runOn(t, disk, "mount", "-o", "remount,bind,ro", disk.Dir)
		runOn(t, disk, "vidimus", "backup", backup, "--data", disk.Dir)
		for _, data := range []string{disk.Dir, backup} {
			assert.Contains(t, string(runOn(t, disk, "vidimus", "audit", "--data", data)), "PDFs checked: 1.")
		}
	}
}

func TestAFrontWhoseFolderIsDeletedRefusesCallsAndSaysWhy(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	client := addClient(t, data)
	caller := startFront(t, "--data", data).as(client)
	caller.issueTitled("first")
	require.NoError(t, os.Rename(data, data+".deleted")) // in one step, which the rescue cannot come between
	require.NoError(t, os.RemoveAll(data+".deleted"))

	assert.Equal(t, http.StatusServiceUnavailable, caller.issue("second", []byte(`{"title": "Lost"}`)).status)
	assert.Contains(t, caller.awaitReadiness(http.StatusServiceUnavailable), "files are no longer")
	require.Eventually(t, func() bool { return strings.Contains(caller.Log(), "everything is saved in "+data) }, time.Minute, 20*time.Millisecond)
}
