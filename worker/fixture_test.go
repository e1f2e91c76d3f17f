package worker

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/redisconn"
	"vidimus/internal/testenv"
)

// stub is a runner whose PDF is the job's source. A job with the id "hold" waits until release is closed.
type stub struct {
	capacity atomic.Int32
	fail     error
	started  chan Job
	release  chan struct{}
}

func newStub(capacity int32) *stub {
	s := &stub{started: make(chan Job, 1000), release: make(chan struct{})}
	s.capacity.Store(capacity)
	return s
}

var heldJob = Job{ID: "hold", Source: []byte("the facts")}

func (s *stub) Fleet() Fleet {
	return Fleet{Capacity: int(s.capacity.Load()), Seals: []Seal{{Certificate: "ab12", Level: "B-B", Root: []byte{1}}}}
}

func (s *stub) Run(_ context.Context, job Job) (Result, error) {
	s.started <- job
	if job.ID == heldJob.ID {
		<-s.release
	}
	return stubResult(job), s.fail
}

func stubResult(job Job) Result {
	return Result{
		PDF: job.Source, SHA256: sha256.Sum256(job.Source), Pages: 2, SignedAt: time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC),
		Level: "B-B", Certificate: "ab12", Root: []byte{1}, Warnings: []string{job.ID}, RenderTime: 3, SignTime: 4,
	}
}

func connect(t testing.TB, url string) redis.UniversalClient {
	client, err := redisconn.Open(url)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

// startWorker returns a function that stops the worker and waits until it has drained.
func startWorker(t testing.TB, url string, runner Runner) (stop func()) {
	client, err := redisconn.Open(url)
	require.NoError(t, err)
	return serve(t, NewServer(client, runner, discard))
}

var discard = slog.New(slog.DiscardHandler)

func serve(t testing.TB, worker *Server) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, worker.Serve(ctx)) })
	stop = func() {
		cancel()
		serving.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// startFront returns once the front sees that capacity.
func startFront(t testing.TB, url string, capacity int) *Remote {
	front := NewRemote(connect(t, url), Installation{}, discard)
	front.SetRoots(Roots{Accepted: [][]byte{{1}}})
	t.Cleanup(front.Close)
	awaitCapacity(t, front, capacity)
	return front
}

func awaitCapacity(t testing.TB, front *Remote, capacity int) {
	t.Helper()
	eventually(t, func() bool { return front.Fleet().Capacity == capacity })
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 5*time.Millisecond)
}

func runInBackground(ctx context.Context, runner Runner, job Job) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		_, err := runner.Run(ctx, job)
		outcome <- err
	}()
	return outcome
}

func requireTransient(t *testing.T, err error) {
	t.Helper()
	require.Error(t, err)
	require.NotErrorIs(t, err, ErrCrashed)
	require.NotErrorIs(t, err, ErrUnfit)
}

// eventuallyRuns retries as an issuer would.
func eventuallyRuns(t *testing.T, front *Remote) {
	t.Helper()
	eventually(t, func() bool {
		_, err := front.Run(t.Context(), Job{Source: []byte("x")})
		return err == nil
	})
}

func mailboxes(t *testing.T, client redis.UniversalClient) []string {
	keys, err := client.Keys(t.Context(), mailboxPrefix+"*").Result()
	require.NoError(t, err)
	return keys
}

// TestMain lets the test binary stand in for a worker that can be killed.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "worker" {
		_ = flag.Set("test.parallel", "16") // these tests wait for heartbeats, and use little CPU
		os.Exit(m.Run())
	}
	client, err := redisconn.Open(os.Args[2])
	if err == nil {
		runner := newStub(1)
		go func() { fmt.Println("started", (<-runner.started).ID) }()
		err = NewServer(client, runner, slog.Default()).Serve(context.Background())
	}
	panic(err)
}

func startWorkerProcess(t *testing.T, url string) *testenv.Process {
	binary, err := os.Executable()
	require.NoError(t, err)
	return testenv.Serve(t, func() error { return nil }, binary, "worker", url)
}
