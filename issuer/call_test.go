package issuer

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/quota"
	"vidimus/store"
	"vidimus/worker"
)

func TestAReplayIsTheFirstAnswer(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start()
		first := f.issue(front, f.call("key", referenced))
		f.client.Price = 100
		replay := f.issue(front, f.call("key", `{"reference":"c-1","title":"Consent"}`))

		assert.True(t, replay.Replayed)
		assert.EqualValues(t, 3, replay.Charged)
		assert.Equal(t, first.Results[0].Evidence, replay.Results[0].Evidence)
		assert.Equal(t, [2]int{2, 1}, f.spent())
		f.refuse(front, f.call("key", plain), ErrConflict)
	})
}

func TestConcurrentAttemptsWithOneKeyNeverSpendMoreThanOneUnit(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.client.Evidence = 1
		front, release := f.start(), f.runner.hold()
		outcomes := make(chan error, 40)
		var attempts sync.WaitGroup
		for range cap(outcomes) {
			attempts.Go(func() {
				_, err := front.Issue(t.Context(), f.call("key", plain))
				outcomes <- err
			})
		}
		for range cap(outcomes) - 1 {
			assert.ErrorIs(t, <-outcomes, ErrInProgress)
		}
		release()
		attempts.Wait()
		require.NoError(t, <-outcomes)
		assert.EqualValues(t, 1, f.runner.runs.Load())
		assert.Equal(t, [2]int{40, 1}, f.spent())
	})
}

func TestASpentCounterRefusesWithoutTheBody(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.client.Evidence = 1
		front := f.start()
		f.issue(front, f.call("first", plain))
		f.refuse(front, Call{Client: f.client, Key: "second", ReadBody: func() ([]byte, error) { panic("read") }}, ErrRateLimited)
		assert.True(t, f.issue(front, f.call("first", plain)).Replayed)
		assert.Equal(t, [2]int{2, 1}, f.spent())
	})
}

func TestWorkGoesOnAfterTheWaitEnds(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front, release, start := f.start(), f.runner.hold(), time.Now()
		answer := f.refuse(front, f.call("key", plain), ErrOutcomeUnknown)
		assert.Equal(t, 30*time.Second, time.Since(start))
		assert.Equal(t, store.Pending, f.status(answer))
		release()
		assert.Equal(t, store.Completed, f.status(answer))
		assert.EqualValues(t, 3, f.charged())
	})
}

func TestTheCacheHoldsOnlyWhatWouldBeMadeTheSameWay(t *testing.T) {
	for name, change := range map[string]func(*fixture, *Call){
		"an hour has passed": func(*fixture, *Call) { time.Sleep(DefaultCacheLife) },
		"a new certificate":  func(f *fixture, _ *Call) { f.runner.renew() },
		"a new colour":       func(_ *fixture, c *Call) { c.Client.Color = "#000000" },
		"a new display name": func(_ *fixture, c *Call) { c.Client.DisplayName = "Shop" },
		"another client":     func(f *fixture, c *Call) { c.Client = f.addClient("bank") },
		"no-cache":           func(_ *fixture, c *Call) { c.Fresh = true },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				front := f.start()
				first, hit := f.issue(front, f.call("first", referenced)), f.issue(front, f.async("second", referenced))
				assert.True(t, hit.Results[0].Cached)
				assert.Equal(t, first.Results[0].Evidence, hit.Results[0].Evidence)
				assert.EqualValues(t, 6, f.charged())

				third := f.call("third", referenced)
				change(f, &third)
				assert.NotEqual(t, first.Results[0].ID, f.issue(front, third).Results[0].ID)
			})
		})
	}
}

func TestClientsTakeTurns(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start()
		var order []string
		f.runner.set(func(_ context.Context, job worker.Job) error {
			time.Sleep(time.Second)
			order = append(order, job.Client)
			return nil
		})
		for _, client := range []store.Client{f.client, f.addClient("bank")} {
			for n := range 4 {
				f.client = client
				f.issue(front, f.async(fmt.Sprint(n), plain))
				synctest.Wait()
			}
		}
		require.NoError(t, front.Close(t.Context()))
		assert.Equal(t, []string{"shop", "shop", "bank", "shop", "bank", "shop", "bank", "bank"}, order)
	})
}

func TestTheBacklogIsCappedForEachClientAndOverallAcrossFronts(t *testing.T) {
	for name, caps := range map[string]Caps{
		"documents": {Client: store.Load{Documents: 2, Bytes: 1000}, Overall: store.Load{Documents: 3, Bytes: 1000}},
		"bytes":     {Client: store.Load{Documents: 9, Bytes: 2 * int64(len(plain))}, Overall: store.Load{Documents: 9, Bytes: 3 * int64(len(plain))}},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				shared := func(c *Config) { c.Caps, c.SoleFront = caps, false }
				front, other, release := f.start(shared), f.start(shared), f.runner.hold()
				f.issue(front, f.async("1", plain))
				f.issue(front, f.async("2", plain))
				f.refuse(front, f.async("3", plain), ErrClientBacklog)
				time.Sleep(2 * leaseTick)
				f.refuse(other, f.async("3", plain), ErrClientBacklog)
				assert.Equal(t, [2]int{2, 2}, f.spent())

				f.client = f.addClient("bank")
				f.issue(other, f.async("1", plain))
				f.refuse(other, f.async("2", plain), ErrBacklogFull)
				assert.Equal(t, [2]int{1, 1}, f.spent())

				release()
				time.Sleep(2 * leaseTick)
				f.issue(other, f.call("2", plain))
			})
		})
	}
}

func TestALongBacklogWaitsInTheRecordAlone(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front, release := f.start(), f.runner.hold()
		f.issue(front, f.async("large", `{"title": "Large", "data": "`+strings.Repeat("x", keepParsedBelow)+`"}`))
		synctest.Wait()
		var job worker.Job
		f.runner.set(func(_ context.Context, got worker.Job) error { job = got; return nil })
		f.issue(front, f.async("small", plain))
		release()
		synctest.Wait()
		assert.Nil(t, job.Document)
		assert.Equal(t, plain, string(job.Source))
	})
}

func TestNoWorkerRefusesNewWorkButNotReplays(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start()
		f.issue(front, f.call("first", plain))
		f.runner.capacity.Store(0)
		f.refuse(front, f.call("second", plain), ErrNoWorker)
		assert.True(t, f.issue(front, f.call("first", plain)).Replayed)
		assert.Equal(t, [2]int{2, 1}, f.spent())
	})
}

func TestAKeyLivesItsWholeLifeAfterASlowCallEnds(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front, release := f.start(func(c *Config) { c.KeyLife = time.Minute }), f.runner.hold()
		f.refuse(front, f.call("key", plain), ErrOutcomeUnknown)
		time.Sleep(time.Minute)
		f.refuse(front, f.call("key", plain), ErrInProgress)
		release()
		time.Sleep(time.Minute - time.Second)
		assert.True(t, f.issue(front, f.call("key", plain)).Replayed)
		assert.EqualValues(t, 3, f.charged())
		time.Sleep(time.Second)
		assert.False(t, f.issue(front, f.call("key", plain)).Replayed)
	})
}

func TestLongJobsDoNotCrowdOutAnotherClientsShortOnes(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.runner.capacity.Store(2)
		f.runner.set(func(_ context.Context, job worker.Job) error {
			time.Sleep(map[string]time.Duration{"shop": 10 * time.Second, "bank": 100 * time.Millisecond}[job.Client])
			return nil
		})
		front := f.start()
		for n := range 10 {
			f.issue(front, f.async(fmt.Sprint(n), plain))
			time.Sleep(100 * time.Millisecond)
		}

		f.client = f.addClient("bank")
		batch, start := f.call("key", `{"documents": [`+strings.Repeat(plain+",", 19)+plain+`]}`), time.Now()
		batch.Batch = true
		f.issue(front, batch)
		assert.Equal(t, 11*time.Second, time.Since(start), "the rest of one long job, and then its own twenty")
	})
}

// distant counters fail, as Redis does, once their caller has left.
type distant struct{ quota.Counters }

func (d distant) Spend(ctx context.Context, subject string, demands ...quota.Demand) (quota.Decision, error) {
	if err := ctx.Err(); err != nil {
		return quota.Decision{}, err
	}
	return d.Counters.Spend(ctx, subject, demands...)
}

func TestACallerThatHangsUpIsStillCounted(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start(func(c *Config) { c.Counters = distant{f.counters} })
		ctx, hangUp := context.WithCancel(t.Context())
		_, err := front.Issue(ctx, Call{Client: f.client, Key: "key", ReadBody: func() ([]byte, error) {
			hangUp()
			return nil, io.ErrUnexpectedEOF
		}})
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Equal(t, [2]int{1, 0}, f.spent())
	})
}
