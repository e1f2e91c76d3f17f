package main

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/service"
)

func serveConfig(t *testing.T, flags string) (service.Config, error) {
	var parsed commands
	_, err := newParser(t.Context(), &parsed).Parse(strings.Fields("serve " + flags))
	require.NoError(t, err)
	return parsed.Serve.config()
}

func TestServeFlagsReachTheService(t *testing.T) {
	config, err := serveConfig(t, "")
	require.NoError(t, err)
	assert.Equal(t, service.Config{Listen: "127.0.0.1:8080", DataDir: "./data", KeyLife: 30 * 24 * time.Hour, CacheLife: time.Hour}, config)

	t.Setenv("VIDIMUS_CACHE_TTL", "0")
	t.Setenv("VIDIMUS_TRUSTED_PROXY", "10.0.0.0/8, ::ffff:192.0.2.1")
	t.Setenv("VIDIMUS_IDEMPOTENCY_TTL", "1h")
	config, err = serveConfig(t, "--idempotency-ttl 48h --metrics-listen 127.0.0.1:9090 --public-url https://example.com/evidence/")
	require.NoError(t, err)
	assert.Equal(t, service.Config{
		Listen: "127.0.0.1:8080", MetricsListen: "127.0.0.1:9090", DataDir: "./data", KeyLife: 48 * time.Hour,
		PublicURL:      "https://example.com/evidence",
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32")},
	}, config)

	for _, flags := range []string{"--idempotency-ttl 0", "--cache-ttl=-1s", "--public-url https://user:secret@example.com"} {
		_, err := serveConfig(t, flags)
		assert.ErrorAs(t, err, &usageError{}, flags)
	}
}

func TestEveryFlagIsAlsoAVariable(t *testing.T) {
	var check func(*kong.Node)
	check = func(command *kong.Node) {
		for _, flag := range command.Flags {
			if flag.Name != "help" {
				assert.Contains(t, flag.Envs, "VIDIMUS_"+strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")), command.Path())
			}
		}
		for _, child := range command.Children {
			check(child)
		}
	}
	check(newParser(t.Context(), &commands{}).Model.Node)
}
