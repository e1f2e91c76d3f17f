package main

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/store/bucket/buckettest"
)

// site is a whole installation, each part a process of its own.
type site struct {
	t               *testing.T
	redis           *testenv.RedisServer
	postgres        *testenv.PostgresServer
	fronts, workers []*testenv.Process
	urls            []string   // of the fronts
	files           *siteFiles // nil if the PDFs are in the database
}

// siteFiles is a site's bucket, which the fronts reach through the proxy.
type siteFiles struct {
	*buckettest.Bucket
	server *testenv.Process
	proxy  *buckettest.Proxy
}

func startFiles(t *testing.T) *siteFiles {
	bucket, server := buckettest.OwnS3(t)
	return &siteFiles{bucket, server, buckettest.NewProxy(t, bucket)}
}

func (f *siteFiles) url() string {
	if f == nil {
		return ""
	}
	return f.proxy.URL
}

func startSite(t *testing.T, files *siteFiles, fronts, workers int, workerFlags ...string) *site {
	s := &site{
		t:        t,
		files:    files,
		redis:    testenv.Redis(t, append(testenv.LeastUser(t), "--appendonly", "yes", "--appendfsync", "no")...), // keeps its data when killed
		postgres: testenv.Postgres(t),
	}
	identity, redis := t.TempDir(), testenv.AsLeastUser(s.redis.URL)
	mustRun(t, "keygen", "--data", identity)
	for range workers {
		s.workers = append(s.workers, startWorker(t, append(workerFlags, "--redis", redis, "--data", identity)...))
	}
	for range fronts {
		address := "127.0.0.1:" + testenv.FreePort(t)
		s.urls = append(s.urls, "http://"+address)
		s.fronts = append(s.fronts, testenv.Serve(t, func() error { return probe("http://" + address + "/healthz") },
			"vidimus", "serve", "--listen", address, "--workers", "0", "--redis", redis, "--database", s.postgres.URL,
			"--files="+files.url()))
	}
	s.awaitReady()
	t.Cleanup(s.checkLogs)
	return s
}

func probe(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	return nil
}

func (s *site) awaitReady() {
	for _, front := range s.urls {
		require.Eventually(s.t, func() bool { return probe(front+"/readyz") == nil }, time.Minute, 20*time.Millisecond)
	}
}

// requireRunning ends the test if a part has died by itself, since the callers would wait for it in silence.
func (s *site) requireRunning() {
	for _, part := range slices.Concat(s.fronts, s.workers, []*testenv.Process{s.redis.Process, s.postgres.Process}) {
		part.RequireRunning()
	}
	if s.files != nil {
		s.files.server.RequireRunning()
	}
}

// checkLogs fails on a panic or a race in any process, and after a failure shows what each complained of.
func (s *site) checkLogs() {
	for _, process := range append(s.fronts, s.workers...) {
		log := process.Log()
		for _, alarm := range []string{"panic", "fatal error", "DATA RACE"} {
			if at := strings.Index(log, alarm); at >= 0 {
				assert.Fail(s.t, "a process reported: "+alarm, log[at:min(at+5000, len(log))])
			}
		}
		var complaints []string
		for line := range strings.Lines(log) {
			if !strings.Contains(line, `"level":"INFO"`) {
				complaints = append(complaints, line)
			}
		}
		if s.t.Failed() {
			s.t.Log(strings.Join(complaints[max(0, len(complaints)-30):], ""))
		}
	}
}

const chaosPrice = 3

// account is a client of the site, with a token.
type account struct{ name, token string }

const noLimit = 10_000_000

func (s *site) addAccount(name string, standard, evidence int) account {
	var credentials struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	require.NoError(s.t, json.Unmarshal(mustRun(s.t, "client", "add", name, "--database", s.postgres.URL, "--json",
		fmt.Sprint("--standard=", standard), fmt.Sprint("--evidence=", evidence), fmt.Sprint("--price=", chaosPrice)), &credentials))
	response, err := http.PostForm(s.urls[0]+wire.PathToken, url.Values{
		"grant_type": {"client_credentials"}, "client_id": {credentials.ID}, "client_secret": {credentials.Secret},
	})
	require.NoError(s.t, err)
	defer response.Body.Close()
	var token wire.Token
	require.NoError(s.t, json.UnmarshalRead(response.Body, &token))
	require.NotEmpty(s.t, token.AccessToken)
	return account{name, token.AccessToken}
}

func (s *site) liftLimits(a account) {
	mustRun(s.t, "client", "set", a.name, "--database", s.postgres.URL,
		fmt.Sprint("--standard=", noLimit), fmt.Sprint("--evidence=", noLimit))
}
