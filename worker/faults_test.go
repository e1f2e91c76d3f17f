package worker

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// holdInProcess starts a worker in a process of its own, and returns once that holds a job.
func holdInProcess(t *testing.T, url string) (*testenv.Process, *Remote, <-chan error) {
	worker := startWorkerProcess(t, url)
	front := startFront(t, url, 1)
	outcome := runInBackground(t.Context(), front, heldJob)
	eventually(t, func() bool { return strings.Contains(worker.Log(), "started hold") })
	inspector := asynq.NewInspectorFromRedisClient(front.client)
	eventually(t, func() bool { // its task ends while the job is still held
		queues, err := inspector.Queues()
		return err == nil && !slices.ContainsFunc(queues, func(queue string) bool {
			active, err := inspector.ListActiveTasks(queue)
			return err != nil || len(active) > 0
		})
	})
	return worker, front, outcome
}

func TestAKilledWorkerCrashesOnlyTheJobItHeld(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	worker, front, held := holdInProcess(t, server.URL)
	worker.Pause()
	queued := runInBackground(t.Context(), front, Job{})
	eventually(t, func() bool { return len(mailboxes(t, server.Client())) == 2 })
	worker.Kill()
	assert.ErrorIs(t, <-held, ErrCrashed)
	requireTransient(t, <-queued)
	assert.Zero(t, front.Fleet().Capacity)
	assert.Empty(t, mailboxes(t, server.Client()))
	nextWorkerRemovesDeadQueues(t, server.URL, server)
}

// asynq keeps the count of a deleted queue's tasks, and offers no way to remove it.
func nextWorkerRemovesDeadQueues(t *testing.T, url string, nodes ...*testenv.RedisServer) {
	var clients []*redis.Client
	for _, node := range nodes {
		clients = append(clients, node.Client())
	}
	left := func() (keys []string) {
		for _, client := range clients {
			keys = append(keys, client.Keys(t.Context(), "asynq:*").Val()...)
		}
		return slices.DeleteFunc(keys, func(key string) bool { // the first two expire
			return strings.HasPrefix(key, "asynq:servers") || strings.HasPrefix(key, "asynq:workers") || strings.Contains(key, "}:processed")
		})
	}
	require.NotEmpty(t, left())
	startWorker(t, url, newStub(1))
	eventually(t, func() bool { return len(left()) == 0 })
}

func TestAPausedWorkerHasNotCrashed(t *testing.T) {
	t.Parallel()
	worker, front, held := holdInProcess(t, testenv.Redis(t).URL)
	worker.Pause()
	requireTransient(t, <-held)
	awaitCapacity(t, front, 0)
	worker.Resume()
	awaitCapacity(t, front, 1)
}

func TestWorkGoesOnAfterRedisFails(t *testing.T) {
	t.Parallel()
	type server = *testenv.RedisServer
	for name, outage := range map[string]struct{ begin, end func(server) }{
		"wiped":  {server.Wipe, nil},
		"killed": {server.Kill, server.Start},
		"paused": {server.Pause, server.Resume},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, runner := testenv.Redis(t), newStub(2)
			startWorker(t, server.URL, runner)
			defer close(runner.release)
			front := startFront(t, server.URL, 2)
			held := runInBackground(t.Context(), front, heldJob)
			<-runner.started

			outage.begin(server)
			requireTransient(t, <-held)
			if outage.end != nil {
				awaitCapacity(t, front, 0)
				outage.end(server)
			}
			awaitCapacity(t, front, 2)
			eventuallyRuns(t, front)
		})
	}
}

// Each write is lost once on its way to Redis, and once on its way back. The job then succeeds, or fails with a transient error.
func TestEveryWriteFailsBothWays(t *testing.T) {
	t.Parallel()
	for _, write := range []struct {
		name, marker string
		byWorker     bool
	}{
		{"order", mailboxPrefix, false},
		{"enqueue", "}:t:", false},
		{"dequeue", "}:paused", true},
		{"claim", "keepttl", true},
		{"answer", "\r\n\x00\x00\x00\x03", true},
		{"announcement", inboxChannel, true},
		{"collection", "\r\n\x00\x00\x00\x04\r\n", false},
	} {
		t.Run(write.name, func(t *testing.T) {
			t.Parallel()
			server := testenv.Redis(t)
			proxy := testenv.NewProxy(t, server.Addr)
			frontURL, workerURL := "redis://"+proxy.Addr, server.URL
			if write.byWorker {
				frontURL, workerURL = workerURL, frontURL
			}
			runner := newStub(1)
			startWorker(t, workerURL, runner)
			front := startFront(t, frontURL, 1)
			eventuallyRuns(t, front) // loads the scripts
			for _, lose := range []func(string){proxy.LoseRequest, proxy.LoseReply} {
				before := len(runner.started)
				lose(write.marker)
				result, err := front.Run(t.Context(), Job{Source: []byte(write.name)})
				if err == nil {
					assert.Equal(t, write.name, string(result.PDF))
				} else {
					assert.ErrorIs(t, err, errLost)
				}
				eventually(t, proxy.Lost)
				assert.LessOrEqual(t, len(runner.started), before+1, "the job ran twice")
				assert.Empty(t, mailboxes(t, server.Client()))
			}
			eventuallyRuns(t, front)
		})
	}
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	url, master := testenv.RedisSentinel(t)
	startWorker(t, url, newStub(1))
	front := startFront(t, url, 1)
	eventuallyRuns(t, front)
	master.Kill()
	awaitCapacity(t, front, 0)
	awaitCapacity(t, front, 1)
	eventuallyRuns(t, front)
}

func TestCluster(t *testing.T) {
	t.Parallel()
	url, nodes := testenv.RedisCluster(t, testenv.LeastUser(t, "cluster")...)
	url = testenv.AsLeastUser(url)
	testFrontsShareWorkers(t, url)

	worker, front, held := holdInProcess(t, url)
	worker.Pause()
	requireTransient(t, <-held)
	worker.Kill()
	awaitCapacity(t, front, 0)
	worker, _, held = holdInProcess(t, url)
	worker.Kill()
	require.ErrorIs(t, <-held, ErrCrashed)
	for _, node := range nodes {
		assert.Empty(t, mailboxes(t, node.Client()))
	}
	nextWorkerRemovesDeadQueues(t, url, nodes...)
	for _, node := range nodes {
		assert.Empty(t, node.Denials())
	}
}

func TestAQueuedJobIsLostWithWhicheverOfItsKeysRedisEvicts(t *testing.T) {
	t.Parallel()
	for _, evicted := range []string{"asynq:*:pending", "asynq:*:t:*", mailboxPrefix + "*"} {
		t.Run(evicted, func(t *testing.T) {
			t.Parallel()
			server := testenv.Redis(t)
			worker := startWorkerProcess(t, server.URL)
			front, raw := startFront(t, server.URL, 1), server.Client()
			worker.Pause()
			queued := runInBackground(t.Context(), front, Job{})
			eventually(t, func() bool { return len(raw.Keys(t.Context(), "asynq:*:pending").Val()) == 1 })

			require.NoError(t, raw.Del(t.Context(), raw.Keys(t.Context(), evicted).Val()...).Err())
			worker.Resume()
			eventually(t, func() bool { // other jobs must not keep it waiting
				eventuallyRuns(t, front)
				time.Sleep(pollInterval / 2)
				return len(queued) == 1
			})
			requireTransient(t, <-queued)
		})
	}
}

func TestAWorkerStopsWhileRedisIsSilent(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	stop := startWorker(t, server.URL, newStub(1))
	eventuallyRuns(t, startFront(t, server.URL, 1))
	server.Pause()
	stop()
	server.Resume()
	raw := server.Client()
	eventually(t, func() bool { return raw.PubSubNumSub(t.Context(), "asynq:cancel").Val()["asynq:cancel"] == 0 })
}
