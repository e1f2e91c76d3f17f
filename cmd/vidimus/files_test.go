package main

import (
	"encoding/base64"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/store/bucket/buckettest"
)

func TestAnInstallationMovesToABucketAndItsBackupNeedsNone(t *testing.T) {
	t.Parallel()
	data, backup, bucket := t.TempDir(), t.TempDir(), buckettest.S3(t)
	refused := func(message string, args ...string) {
		output, err := exec.Command("vidimus", append(args, "--data", data)...).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(output), message)
	}
	client := addClient(t, data)
	caller := startFront(t, "--data", data).as(client)
	old := caller.issueTitled("old")
	refused("restart every front with --files", "migrate", "--files", bucket.URL)
	caller.Kill()

	caller = startFront(t, "--data", data, "--files", bucket.URL).as(client)
	recent := caller.issueTitled("recent")
	assert.Contains(t, string(mustRun(t, "migrate", "--data", data, "--files", bucket.URL)), "to the bucket: 1.")
	assert.ElementsMatch(t, []string{old.ID, recent.ID}, bucket.PDFs(t))
	assert.Equal(t, old.SHA256, hexDigest(caller.get(old.URL).body))
	assert.Equal(t, http.StatusPartialContent, caller.do(http.MethodGet, old.URL, nil, "Range: bytes=5-9").status)
	assert.NotContains(t, caller.Log(), "SDK")

	refused("name it with --files", "audit")
	refused("name it with --files", "backup", backup)
	mustRun(t, "backup", backup, "--data", data, "--files", bucket.URL)
	assert.Contains(t, string(mustRun(t, "audit", "--data", backup)), "PDFs checked: 2.")
	caller.Kill()
	refused("name it with --files", "serve", "--listen", "127.0.0.1:0")
	refused("not name this installation's bucket", "serve", "--listen", "127.0.0.1:0", "--files", buckettest.S3(t).URL)
}

func TestALargeDocumentIsAcceptedOnlyWithRoomForItsPDFAndErasedOnTheReserve(t *testing.T) {
	t.Parallel()
	caller, _ := serveOn(t, testenv.NewDisk(t, 24)) // of which 6 MiB are the reserve
	content := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	document := []byte(`{"title": "Scan", "files": [{"name": "a.bin", "content": "` + base64.StdEncoding.EncodeToString(content) + `"}]}`)
	first := decode[wire.Answer](t, caller.issue("first", document), http.StatusCreated).Results[0]
	assert.Equal(t, http.StatusServiceUnavailable, caller.issue("second", document).status)
	caller.erase(first.ID)
	assert.Len(t, decode[wire.Page](t, caller.get(wire.PathEvidence), http.StatusOK).Items, 1)
}
