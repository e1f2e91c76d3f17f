package redisconn

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// selfSigned makes a certificate with that subjectAltName.
func selfSigned(t *testing.T, name string) (cert, key string) {
	cert, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	output, err := exec.Command(testenv.Program(t, "openssl"), "req", "-x509", "-nodes", "-subj", "/CN="+name,
		"-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName="+name,
		"-out", cert, "-keyout", key).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return cert, key
}

func TestAClusterAnnouncesAddressesThatItsCertificateLacks(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t, "DNS:localhost")
	port := testenv.FreePort(t)
	node := testenv.Redis(t, "--cluster-enabled", "yes", "--cluster-port", testenv.FreePort(t), "--cluster-announce-ip", "127.0.0.1",
		"--tls-cluster", "yes", "--tls-port", port, "--tls-auth-clients", "no",
		"--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert).Client()
	require.NoError(t, node.ClusterAddSlotsRange(t.Context(), 0, 16383).Err())
	require.Eventually(t, func() bool { return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok") },
		time.Minute, 20*time.Millisecond)

	client, err := Connect(t.Context(), "rediss+cluster://localhost:"+port+"?ca="+cert)
	require.NoError(t, err)
	defer client.Close()
	require.Equal(t, "127.0.0.1:"+port, client.ClusterSlots(t.Context()).Val()[0].Nodes[0].Addr)
	require.NoError(t, client.Set(t.Context(), "key", "value", 0).Err())
	subscription := client.Subscribe(t.Context(), "channel")
	defer subscription.Close()
	_, err = subscription.Receive(t.Context())
	require.NoError(t, err)

	assert.ErrorContains(t, connects(t, "rediss+cluster://localhost:"+port), "unknown authority")
	assert.ErrorContains(t, connects(t, "rediss+cluster://127.0.0.1:"+port+"?ca="+cert), "cannot validate certificate for 127.0.0.1")
}

func TestAnAnnouncedNodeNeedsItsOwnNameOrTheURLs(t *testing.T) {
	t.Parallel()
	for name, accepted := range map[string]bool{
		"DNS:a.example": true, "DNS:b.example": true, "IP:127.0.0.1": true, "DNS:c.example": false, "IP:127.0.0.2": false,
	} {
		cert, key := selfSigned(t, name)
		port := testenv.FreePort(t)
		testenv.Redis(t, "--tls-port", port, "--tls-auth-clients", "no", "--tls-cert-file", cert, "--tls-key-file", key)
		options, err := parse("rediss+cluster://:password@a.example,b.example?ca=" + cert)
		require.NoError(t, err)
		conn, err := tlsDialer(options.TLSConfig, options.Addrs)(t.Context(), "tcp", "127.0.0.1:"+port)
		if !accepted {
			assert.ErrorContains(t, err, "a.example", name)
		} else if assert.NoError(t, err, name) {
			conn.Close()
		}
	}
}
