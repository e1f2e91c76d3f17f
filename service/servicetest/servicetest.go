// Package servicetest starts real fronts for tests and benchmarks.
package servicetest

import (
	"cmp"
	"log/slog"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/pdf"
	"vidimus/service"
	"vidimus/signing"
	"vidimus/store"
	"vidimus/worker"
)

// Runner returns workers that seal with the self-issued identity in dataDir, which it makes if need be.
func Runner(t testing.TB, dataDir string) *worker.Local {
	t.Helper()
	sealer, err := signing.Open(t.Context(), signing.Config{DataDir: dataDir, MayCreate: true})
	require.NoError(t, err)
	renderer, err := pdf.NewRenderer()
	require.NoError(t, err)
	return worker.NewLocal(renderer, sealer, runtime.GOMAXPROCS(0))
}

// Start runs a front until the test ends. Unless config says otherwise it is silent, listens on a free
// loopback port, has a new data folder and, without Redis, real workers of its own.
func Start(t testing.TB, config service.Config) *service.Service {
	t.Helper()
	config.Listen = cmp.Or(config.Listen, "127.0.0.1:0")
	config.DataDir = cmp.Or(config.DataDir, t.TempDir())
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Runner == nil && config.Redis == "" {
		config.Runner = Runner(t, config.DataDir)
	}
	front, err := service.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, front.Stop()) })
	return front
}

// Client is a client with its credentials.
type Client struct {
	store.Client
	Secret, Token string
}

// AddClient creates a client, and gets it a token on the real clock.
func AddClient(t testing.TB, record *store.Store, name string, settings store.Settings) Client {
	t.Helper()
	client, secret, err := record.AddClient(t.Context(), name, settings)
	require.NoError(t, err)
	grant, err := record.GrantBySecret(t.Context(), client.ID, secret)
	require.NoError(t, err)
	token, err := record.IssueToken(t.Context(), grant, time.Now())
	require.NoError(t, err)
	return Client{client, secret, token}
}

// Unlimited are the settings of a client that no test will exhaust.
func Unlimited() store.Settings {
	return store.Settings{Standard: new(1_000_000_000), Evidence: new(1_000_000_000)}
}
