package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/redisconn"
	"vidimus/internal/testenv"
	"vidimus/pdf"
)

func TestJobAndResultTravelWhole(t *testing.T) {
	t.Parallel()
	server, runner := testenv.Redis(t), newStub(4)
	startWorker(t, server.URL, runner)
	front := startFront(t, server.URL, 4)
	assert.Equal(t, runner.Fleet(), front.Fleet())

	for _, size := range []int{100, 40 << 20} { // the larger is past Redis's limit for a subscriber's buffer
		job := Job{
			ID: "id", RequestID: "request", Client: "Acme\n", VerifyURL: "https://example.com/verify/id", Offline: true,
			Brand:  pdf.Brand{Name: "Äcme", Logo: []byte("\n\xff\x00"), Color: "#102030"},
			Source: bytes.Repeat([]byte("{\n\xff}"), size/4),
		}
		result, err := front.Run(t.Context(), job)
		require.NoError(t, err)
		assert.True(t, assert.ObjectsAreEqual(job, <-runner.started))
		assert.True(t, assert.ObjectsAreEqual(stubResult(job), result))
		assert.Empty(t, mailboxes(t, server.Client()))
	}
}

func TestErrorsKeepTheirKind(t *testing.T) {
	t.Parallel()
	for _, cause := range []error{ErrUnfit, ErrCrashed, errors.New("the timestamp server is unavailable")} {
		server, runner := testenv.Redis(t), newStub(1)
		runner.fail = fmt.Errorf("wrapped: %w", cause)
		startWorker(t, server.URL, runner)
		_, err := startFront(t, server.URL, 1).Run(t.Context(), Job{})
		require.EqualError(t, err, runner.fail.Error())
		assert.Equal(t, errors.Is(cause, ErrUnfit), errors.Is(err, ErrUnfit))
		assert.Equal(t, errors.Is(cause, ErrCrashed), errors.Is(err, ErrCrashed))
	}
}

func TestFrontsShareWorkers(t *testing.T) {
	t.Parallel()
	testFrontsShareWorkers(t, testenv.Redis(t).URL)
}

func testFrontsShareWorkers(t *testing.T, url string) {
	runners := []*stub{newStub(2), newStub(3)}
	for _, runner := range runners {
		defer startWorker(t, url, runner)()
	}
	var calls sync.WaitGroup
	for f := range 2 {
		front := startFront(t, url, 5)
		assert.Len(t, front.Fleet().Seals, 1, "workers with one identity")
		for caller := range 5 {
			calls.Go(func() {
				for n := range 10 {
					source := fmt.Append(nil, f, caller, n)
					result, err := front.Run(t.Context(), Job{Source: source})
					assert.NoError(t, err)
					assert.Equal(t, source, result.PDF)
				}
			})
		}
	}
	calls.Wait()
	assert.Equal(t, 100, len(runners[0].started)+len(runners[1].started), "each job ran once")
}

func TestInstallationsInOtherDatabasesStayApart(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	startWorker(t, server.URL+"/1", newStub(1))
	startWorker(t, server.URL+"/2", newStub(2))
	first, second := startFront(t, server.URL+"/1", 1), startFront(t, server.URL+"/2", 2)
	eventuallyRuns(t, first)
	assert.Equal(t, []int{1, 2}, []int{first.Fleet().Capacity, second.Fleet().Capacity})
}

func TestAnAbandonedJobLeavesNothingInRedis(t *testing.T) {
	t.Parallel()
	server, runner := testenv.Redis(t), newStub(1)
	stop := startWorker(t, server.URL, runner)
	front, raw := startFront(t, server.URL, 1), server.Client()
	ctx, cancel := context.WithCancel(t.Context())
	running := runInBackground(ctx, front, heldJob)
	<-runner.started
	queued := runInBackground(ctx, front, heldJob)
	eventually(t, func() bool { return len(mailboxes(t, raw)) == 2 })
	for _, key := range mailboxes(t, raw) {
		assert.Positive(t, raw.TTL(t.Context(), key).Val(), "a killed front's mailboxes must expire")
	}

	cancel()
	assert.ErrorIs(t, <-running, context.Canceled)
	assert.ErrorIs(t, <-queued, context.Canceled)
	assert.Empty(t, mailboxes(t, raw))
	close(runner.release)
	eventually(t, func() bool { return len(raw.Keys(t.Context(), "asynq:*:t:*").Val()) == 0 })
	stop()
	assert.Empty(t, mailboxes(t, raw), "the late answer was not stored")
}

func TestSlowJobsAreWaitedForAndDrained(t *testing.T) {
	t.Parallel()
	server, runner := testenv.Redis(t), newStub(1)
	stop := startWorker(t, server.URL, runner)
	front := startFront(t, server.URL, 1)
	running := runInBackground(t.Context(), front, heldJob)
	<-runner.started
	_, err := front.Run(t.Context(), Job{})
	require.NoError(t, err, "a worker takes every job at once")

	go stop()
	awaitCapacity(t, front, 0)
	_, err = front.Run(t.Context(), Job{})
	requireTransient(t, err)
	polls := commandCount(t, server, "getrange")
	eventually(t, func() bool { return commandCount(t, server, "getrange") > polls+int(heartbeatTimeout/pollInterval)+2 })
	assert.Empty(t, running, "a draining worker still vouches for its job")
	close(runner.release)
	assert.NoError(t, <-running)
}

// distantQueue makes each of asynq's scripts slow.
type distantQueue struct{}

func (distantQueue) DialHook(next redis.DialHook) redis.DialHook { return next }
func (distantQueue) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
func (distantQueue) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "evalsha" {
			time.Sleep(heartbeatTimeout / 25)
		}
		return next(ctx, cmd)
	}
}

func TestAJobInALongQueueIsNotLost(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	client, err := redisconn.Open(server.URL)
	require.NoError(t, err)
	client.AddHook(distantQueue{})
	serve(t, NewServer(client, newStub(1), discard))
	front := startFront(t, server.URL, 1)
	var outcomes []<-chan error
	for range 50 {
		outcomes = append(outcomes, runInBackground(t.Context(), front, Job{}))
	}
	for _, outcome := range outcomes {
		assert.NoError(t, <-outcome)
	}
}

func TestJobsSpreadByCostAndCapacity(t *testing.T) {
	t.Parallel()
	server, small, large := testenv.Redis(t), newStub(64), newStub(128)
	for _, runner := range []*stub{small, large} {
		startWorker(t, server.URL, runner)
		defer close(runner.release)
	}
	front, long := startFront(t, server.URL, 192), heldJob
	long.Cost = time.Second
	for range 6 {
		runInBackground(t.Context(), front, long)
	}
	eventually(t, func() bool { return len(small.started)+len(large.started) == 6 })
	assert.Len(t, small.started, 2)
}

func TestRedisWritesNothingReadableToItsDisk(t *testing.T) {
	t.Parallel()
	dir, runner := t.TempDir(), newStub(1)
	server := testenv.Redis(t, "--dir", dir, "--appendonly", "yes", "--appendfsync", "always")
	worker := NewServer(connect(t, server.URL), runner, discard)
	serve(t, worker)
	_, err := startFront(t, server.URL, 1).Run(t.Context(), Job{Client: "Confidential", Source: []byte("Confidential")})
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(dir, "appendonlydir", "*.incr.aof"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	written, err := os.ReadFile(files[0])
	require.NoError(t, err)
	assert.Contains(t, string(written), mailboxPrefix)
	assert.NotContains(t, string(written), "Confidential")
	assert.NotContains(t, string(written), worker.secret)
}

func TestAWorkerThatCannotSealTakesNoJobs(t *testing.T) {
	t.Parallel()
	server, broken, sound := testenv.Redis(t), newStub(0), newStub(1)
	startWorker(t, server.URL, broken)
	stopSound := startWorker(t, server.URL, sound)
	front := startFront(t, server.URL, 1)
	for range 20 {
		eventuallyRuns(t, front)
	}
	assert.Empty(t, broken.started)

	stopSound()
	broken.capacity.Store(3)
	awaitCapacity(t, front, 3)
	eventuallyRuns(t, front)
}

func commandCount(t *testing.T, server *testenv.RedisServer, command string) (calls int) {
	client := server.Client()
	defer client.Close()
	stats, err := client.Info(t.Context(), "commandstats").Result()
	require.NoError(t, err)
	if _, line, found := strings.Cut(stats, "cmdstat_"+command+":"); found {
		_, err = fmt.Sscanf(line, "calls=%d", &calls)
		require.NoError(t, err)
	}
	return calls
}

func BenchmarkRemoteEmptyJob(b *testing.B) {
	server, runner := testenv.Redis(b), newStub(8)
	startWorker(b, server.URL, runner)
	front := startFront(b, server.URL, 8)
	job := Job{Source: make([]byte, 40<<10)}
	for b.Loop() {
		_, err := front.Run(b.Context(), job)
		require.NoError(b, err)
		<-runner.started
	}
}
