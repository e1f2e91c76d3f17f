package behaviour

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/issuer"
	"vidimus/service"
	"vidimus/service/servicetest"
	"vidimus/store"
	"vidimus/store/bucket/buckettest"
)

// A world is a running service with a clock that only tests move.
type world struct {
	setup
	config service.Config
	front  *service.Service
	url    string
	store  *store.Store
	redis  *testenv.RedisServer
	bucket *buckettest.Bucket
	jobs   *jobs
	log    *transcript
	http   *http.Client

	clock, callers atomic.Int64
}

// A tuning changes the service's settings for one test.
type tuning func(*service.Config)

func newWorld(t testing.TB, setup setup, tune tuning) *world {
	w := &world{setup: setup, jobs: &jobs{byClient: map[string]*clientJobs{}}, log: &transcript{}}
	w.clock.Store(time.Now().Truncate(time.Minute).UnixNano())
	w.config = service.Config{
		MetricsListen: "127.0.0.1:0", DataDir: t.TempDir(), CacheLife: issuer.DefaultCacheLife,
		// The tests are their own proxy, which lets each caller have an address.
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
		Now:            w.now, Log: slog.New(slog.NewJSONHandler(w.log, nil)),
	}
	w.config.Runner = w.jobs.wrap(servicetest.Runner(t, w.config.DataDir))
	if setup.redis {
		w.redis = testenv.Redis(t)
		w.config.Redis = w.redis.URL
	}
	if setup.postgres {
		w.config.Database = testenv.Database(t)
	}
	if setup.s3 {
		w.bucket = buckettest.S3(t)
		w.config.Files = w.bucket.URL
	}
	if tune != nil {
		tune(&w.config)
	}
	w.start(t)
	return w
}

func (w *world) start(t testing.TB) {
	w.front = servicetest.Start(t, w.config)
	w.url, w.store, w.http = w.front.URL, w.front.Store, newHTTPClient(t)
	w.visitor(t).awaitReadiness(http.StatusOK)
}

func newHTTPClient(t testing.TB) *http.Client {
	client := &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 100, ExpectContinueTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	t.Cleanup(client.CloseIdleConnections)
	return client
}

func (c *caller) awaitReadiness(status int) {
	c.t.Helper()
	await(c.t, func() bool { return c.get("/readyz").status == status })
}

func (w *world) now() time.Time { return time.Unix(0, w.clock.Load()) }

// pass moves the clock. Redis's cannot be moved, so its counts are dropped instead when a window ends.
func (w *world) pass(t testing.TB, d time.Duration) {
	window := w.now().Truncate(time.Minute)
	w.clock.Add(int64(d))
	if w.redis != nil && w.now().Truncate(time.Minute).After(window) {
		const drop = `for _, key in ipairs(redis.call('KEYS', '*{quota:*}')) do redis.call('DEL', key) end return 0`
		require.NoError(t, w.redis.Client().Eval(t.Context(), drop, nil).Err())
	}
}

func (w *world) nextWindow(t testing.TB) {
	w.pass(t, w.now().Truncate(time.Minute).Add(time.Minute).Sub(w.now()))
}

// visitor returns a caller with no credentials, from a network of its own.
func (w *world) visitor(t testing.TB) *caller {
	return &caller{t: t, w: w, url: w.url, address: fmt.Sprintf("2001:db8:%x::1", w.callers.Add(1))}
}

// client returns a new client with the default limits and a token.
func (w *world) client(t testing.TB) *caller {
	c := w.visitor(t)
	var err error
	c.Client, c.secret, err = w.store.AddClient(t.Context(), "client-"+strconv.FormatInt(w.callers.Add(1), 10), store.Settings{})
	require.NoError(t, err)
	c.logIn()
	return c
}

// patientClient may poll as often as it likes.
func (w *world) patientClient(t testing.TB) *caller {
	c := w.client(t)
	c.set(store.Settings{Standard: new(1_000_000)})
	return c
}

func (w *world) metrics(t testing.TB) string {
	response, err := w.http.Get(w.front.MetricsURL + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(text)
}

// await polls for what the service does in the background and has no signal for.
func await(t testing.TB, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "it never happened")
	}
}

// A transcript is a log that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
