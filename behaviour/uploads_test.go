package behaviour

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/evidence"
	"vidimus/internal/testenv"
	"vidimus/store"
)

// BenchmarkLargestUploads sends 200 valid documents of 32 MiB at once, from 20 clients, to a real `vidimus serve`.
// It reports the answers and that process's peak resident memory: go test ./behaviour -run - -bench LargestUploads -benchtime 1x
func BenchmarkLargestUploads(b *testing.B) {
	b.Run("attachment", func(b *testing.B) {
		scan := make([]byte, evidence.MaxRequestBytes/4*3-100)
		rand.Read(scan)
		uploadAtOnce(b, fmt.Appendf(nil, `{"title": "Scan", "files": [{"name": "scan.bin", "content": "%s"}]}`, base64.StdEncoding.EncodeToString(scan)))
	})
	b.Run("events", func(b *testing.B) {
		document := []byte(`{"title": "Access log", "events": [`)
		for n := 0; len(document) < evidence.MaxRequestBytes-300; n++ {
			document = fmt.Appendf(document, `{"at": "2027-01-04T09:30:00Z", "actor": "user-%d@example.com", "action": "Opened the file", `+
				`"detail": "From the office network, after a second factor, in session %d"},`, n%1000, n)
		}
		uploadAtOnce(b, append(document[:len(document)-1], "]}"...))
	})
}

func uploadAtOnce(b *testing.B, document []byte) {
	w, serve := newProcessWorld(b)
	var clients []*caller
	for range 20 {
		clients = append(clients, w.patientClient(b))
	}
	for b.Loop() {
		for status, count := range statuses(together(200, func(i int) *reply {
			return clients[i%len(clients)].do(http.MethodPost, wire.PathEvidence, bytes.NewReader(document),
				wire.HeaderIdempotencyKey, rand.Text(), "Expect", "100-continue")
		})) {
			b.ReportMetric(float64(count), fmt.Sprint("answered-", status))
		}
	}
	for _, c := range clients {
		for _, result := range c.list("").Items {
			require.Equal(b, wire.Completed, c.settled(result.ID).Status)
		}
	}

	require.NoError(b, serve.Process.Signal(syscall.SIGTERM))
	require.NoError(b, serve.Wait())
	peak := serve.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	b.ReportMetric(float64(peak)/1e6, "peak-MB")
}

// newProcessWorld runs the real command, with its defaults and on the real clock.
func newProcessWorld(t testing.TB) (*world, *exec.Cmd) {
	binary, data, address := filepath.Join(t.TempDir(), "vidimus"), t.TempDir(), "127.0.0.1:"+testenv.FreePort(t)
	output, err := exec.Command("go", "build", "-o", binary, "vidimus/cmd/vidimus").CombinedOutput()
	require.NoError(t, err, "%s", output)
	record, err := store.Open(t.Context(), data, "")
	require.NoError(t, err)
	t.Cleanup(func() { record.Close() })

	serve := exec.CommandContext(t.Context(), binary, "serve", "--data", data, "--listen", address)
	require.NoError(t, serve.Start())
	w := &world{url: "http://" + address, store: record, http: newHTTPClient(t)}
	await(t, func() bool {
		response, err := w.http.Get(w.url + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return w, serve
}
