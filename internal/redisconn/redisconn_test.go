package redisconn

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestParse(t *testing.T) {
	for url, want := range map[string]redis.UniversalOptions{
		"redis://localhost":                       {Addrs: []string{"localhost:6379"}},
		" REDIS://[::1]:7000/3\n":                 {Addrs: []string{"[::1]:7000"}, DB: 3},
		"redis://app:p%2Fs@s@redis.example.com/":  {Addrs: []string{"redis.example.com:6379"}, Username: "app", Password: "p/s@s"},
		"redis+cluster://:pw@a.example:7000":      {Addrs: []string{"a.example:7000"}, Password: "pw", IsClusterMode: true},
		"redis+cluster://:pw@a.example:1,b:2,c:3": {Addrs: []string{"a.example:1", "b:2", "c:3"}, Password: "pw", IsClusterMode: true},
		"redis+cluster://:pw@[2001:db8::1]:1,[2001:db8::2]": {
			Addrs: []string{"[2001:db8::1]:1", "[2001:db8::2]:6379"}, Password: "pw", IsClusterMode: true,
		},
		"redis+sentinel://:pw@a:5000,b/main/2?sentinel_password=s+w": {
			Addrs: []string{"a:5000", "b:26379"}, MasterName: "main", DB: 2, Password: "pw", SentinelPassword: "s+w",
		},
	} {
		options, err := parse(url)
		if assert.NoError(t, err, url) {
			assert.Equal(t, want, *options, url)
		}
	}
}

func TestBadURLsNameTheCauseAndNeverThePassword(t *testing.T) {
	for url, cause := range map[string]string{
		"":                                              "cannot be read",
		"localhost:6379":                                "cannot be read",
		"redis://:s3cret/x@host":                        "percent-encoded",
		"redis://:123/s3cret@host":                      "percent-encoded",
		"redis://:123?s3cret@host":                      "percent-encoded",
		"redis://:s3cret#@host":                         "percent-encoded",
		"redis://:s3cret%zz@host":                       "percent-encoded",
		"redis://s3cret@host":                           "follows a colon",
		"redis://host?password=s3cret":                  "unknown parameter",
		"https://:s3cret@host":                          "must start with redis://",
		"redis://:s3cret@a,b":                           "several hosts",
		"redis://:s3cret@:6379":                         "lacks a host",
		"redis://:s3cret@host/zero":                     "database number",
		"redis+cluster://:s3cret@host/1":                "only one",
		"redis+sentinel://:s3cret@host":                 "name the master",
		"redis://:s3cret@host?ca=ca.pem":                "must start with rediss",
		"rediss://:s3cret@host?ca=none.pem":             "none.pem",
		"rediss://:s3cret@host?ca=url.go":               "no PEM certificate",
		"rediss://:s3cret@host?key=none.pem":            "cert and key",
		"rediss://host?cert=":                           "cert and key",
		"redis://192.0.2.1":                             "needs a password",
		"rediss://redis.example.com":                    "needs a password",
		"redis://localhost.example.com":                 "needs a password",
		"redis+cluster://127.0.0.1,192.0.2.1":           "needs a password",
		"redis+sentinel://a/m?sentinel_password=s3cret": "needs a password",
	} {
		_, err := parse(url)
		if assert.ErrorContains(t, err, cause, url) {
			assert.NotContains(t, err.Error(), "s3cret")
		}
	}
}

func connects(t *testing.T, url string) error {
	client, err := Connect(t.Context(), url)
	if err == nil {
		require.NoError(t, client.Close())
	}
	return err
}

func TestConnectWithAPassword(t *testing.T) {
	server := testenv.Redis(t, "--requirepass", "right")
	assert.NoError(t, connects(t, "redis://:right@"+server.Addr))
	assert.ErrorContains(t, connects(t, server.URL), "missing or wrong password")
	err := connects(t, "redis://:s3cret@"+server.Addr)
	require.ErrorContains(t, err, "missing or wrong password")
	assert.NotContains(t, err.Error(), "s3cret")

	server.Kill()
	assert.ErrorContains(t, connects(t, "redis://:right@"+server.Addr), "cannot reach Redis")
}

func isOpen(t *testing.T, url string) bool {
	options, err := parse(url)
	require.NoError(t, err)
	return admitsAnyone(t.Context(), *options)
}

func TestAPasswordThatRedisDoesNotAskForIsFoundOut(t *testing.T) {
	assert.True(t, isOpen(t, "redis://:right@"+testenv.Redis(t).Addr))
	assert.False(t, isOpen(t, "redis://:right@"+testenv.Redis(t, "--requirepass", "right").Addr))
}

func TestConnectWithAClientCertificate(t *testing.T) {
	cert, key := selfSigned(t, "IP:127.0.0.1")
	port := testenv.FreePort(t)
	testenv.Redis(t, "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert)

	identity := "cert=" + cert + "&key=" + key
	assert.NoError(t, connects(t, "rediss://127.0.0.1:"+port+"?ca="+cert+"&"+identity))
	assert.Error(t, connects(t, "rediss://127.0.0.1:"+port+"?ca="+cert), "Redis wants a client certificate")
	assert.ErrorContains(t, connects(t, "rediss://127.0.0.1:"+port+"?"+identity), "unknown authority")
	assert.ErrorContains(t, connects(t, "rediss://localhost:"+port+"?ca="+cert+"&"+identity), "localhost")
	assert.False(t, isOpen(t, "rediss://127.0.0.1:"+port+"?ca="+cert+"&"+identity))

	_, err := parse("rediss://redis.example.com?" + identity)
	assert.NoError(t, err, "a client certificate stands in for a password")
}
