// Package scale measures what scaling out costs and gives, over HTTP and a real Redis. Run it with `make bench-scale`.
package scale

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/redisconn"
	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/service"
	"vidimus/service/servicetest"
	"vidimus/signing"
	"vidimus/worker"
)

// rig is a front without workers of its own, on a Redis.
type rig struct {
	b        *testing.B
	front    *service.Service
	redis    *testenv.RedisServer
	identity string
	workers  int
}

func newRig(b *testing.B) *rig {
	r := &rig{b: b, redis: testenv.Redis(b), identity: b.TempDir()}
	_, err := signing.Open(b.Context(), signing.Config{DataDir: r.identity, MayCreate: true})
	require.NoError(b, err)
	r.front = servicetest.Start(b, service.Config{Redis: r.redis.URL})
	return r
}

// addWorkers starts processes that use one core each. With a delay, each makes one signature at a time in that long.
func (r *rig) addWorkers(count int, delay time.Duration) {
	binary, err := os.Executable()
	require.NoError(r.b, err)
	client := r.redis.Client()
	for range count {
		r.workers++
		testenv.Serve(r.b, func() error {
			if len(client.PubSubChannels(r.b.Context(), "vidimus:*:worker:*").Val()) < r.workers {
				return fmt.Errorf("worker %d has not connected", r.workers)
			}
			return nil
		}, "env", "GOMAXPROCS=1", binary, "worker", r.redis.URL, r.identity, delay.String())
	}
}

// TestMain lets the test binary stand in for `vidimus worker`, whose signer cannot be slowed.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "worker" {
		os.Exit(m.Run())
	}
	ctx := context.Background()
	sealer := &slowSealer{Sealer: must(signing.Open(ctx, signing.Config{DataDir: os.Args[3]})), delay: must(time.ParseDuration(os.Args[4]))}
	panic(worker.Serve(ctx, must(redisconn.Open(os.Args[2])), worker.NewLocal(must(pdf.NewRenderer()), sealer, 1), slog.Default()))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// slowSealer is like a token with one session.
type slowSealer struct {
	*signing.Sealer
	delay   time.Duration
	session sync.Mutex
}

func (s *slowSealer) Seal(ctx context.Context, file []byte, at time.Time) (signing.Sealed, error) {
	if s.delay > 0 {
		s.session.Lock()
		defer s.session.Unlock()
		time.Sleep(s.delay)
	}
	return s.Sealer.Seal(ctx, file, at)
}

// caller is one client of a front.
type caller struct {
	b          *testing.B
	url, token string
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

func newCaller(b *testing.B, front *service.Service) caller {
	return caller{b, front.URL, servicetest.AddClient(b, front.Store, rand.Text(), servicetest.Unlimited()).Token}
}

func (c caller) post(path string, body []byte, async bool) (status int) {
	request := must(http.NewRequest(http.MethodPost, c.url+path, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set(wire.HeaderIdempotencyKey, rand.Text())
	request.Header.Set("Cache-Control", "no-cache")
	if async {
		request.Header.Set("Prefer", "respond-async")
	}
	response, err := httpClient.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	must(io.Copy(io.Discard, response.Body))
	return response.StatusCode
}

// issue returns how long one document took.
func (c caller) issue(document []byte) time.Duration {
	start := time.Now()
	assert.Equal(c.b, http.StatusCreated, c.post(wire.PathEvidence, document, false))
	return time.Since(start)
}

// throughput returns the documents a second that so many calls at once get, leaving out the first and the last of them.
func (c caller) throughput(document []byte, atOnce int, period time.Duration) float64 {
	var done atomic.Int64
	var stop atomic.Bool
	var lanes sync.WaitGroup
	for range atOnce {
		lanes.Go(func() {
			for !stop.Load() {
				c.issue(document)
				done.Add(1)
			}
		})
	}
	time.Sleep(2 * time.Second)
	before, start := done.Load(), time.Now()
	time.Sleep(period)
	rate := float64(done.Load()-before) / time.Since(start).Seconds()
	stop.Store(true)
	lanes.Wait()
	return rate
}

func largeDocument(events int) []byte {
	rows := make([]string, events)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"at": "2027-01-04T09:%02d:%02dZ", "actor": "Operator %d", "action": "Scanned", `+
			`"detail": "Parcel %d passed the gate of depot %d, and its seal was found unbroken."}`, i/60%60, i%60, i%37, i, i%11)
	}
	return []byte(`{"title": "Depot log", "events": [` + strings.Join(rows, ",") + `]}`)
}

func percentile(times []time.Duration, percent int) time.Duration {
	slices.Sort(times)
	return times[(len(times)-1)*percent/100]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
