package issuer

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/admission"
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
		f.refuse(front, f.unread("second"), admission.ErrClientLimit)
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
	for name, change := range map[string]func(*fixture, *Request){
		"an hour has passed": func(*fixture, *Request) { time.Sleep(DefaultCacheLife) },
		"a new certificate":  func(f *fixture, _ *Request) { f.runner.renew() },
		"a new colour":       func(_ *fixture, c *Request) { c.Client.Color = "#000000" },
		"a new display name": func(_ *fixture, c *Request) { c.Client.DisplayName = "Shop" },
		"another client":     func(f *fixture, c *Request) { c.Client = f.addClient("bank") },
		"no-cache":           func(_ *fixture, c *Request) { c.Fresh = true },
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

func TestTheBacklogIsCappedForEachClientAndOverallAcrossFronts(t *testing.T) {
	for name, caps := range map[string]admission.Caps{
		"documents": {Client: admission.Load{Documents: 2, Bytes: 1000}, Total: admission.Load{Documents: 3, Bytes: 1000}},
		"bytes":     {Client: admission.Load{Documents: 9, Bytes: 2 * int64(len(plain))}, Total: admission.Load{Documents: 9, Bytes: 3 * int64(len(plain))}},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				shared := func(c *Config) { c.Caps, c.SoleFront = caps, false }
				front, other, release := f.start(shared), f.start(shared), f.runner.hold()
				f.issue(front, f.async("1", plain))
				f.issue(front, f.async("2", plain))
				f.refuse(front, f.async("3", plain), admission.ErrClientBacklog)
				time.Sleep(2 * leaseTick)
				f.refuse(other, f.async("3", plain), admission.ErrClientBacklog)
				assert.Equal(t, [2]int{2, 2}, f.spent())

				f.client = f.addClient("bank")
				f.issue(other, f.async("1", plain))
				f.refuse(other, f.async("2", plain), admission.ErrBacklogFull)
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
		f.issue(front, f.async("large", `{"title": "Large", "data": "`+strings.Repeat("x", keepBelow)+`"}`))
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
		request := f.call("key", plain)
		request.Body = after(hangUp, iotest.ErrReader(io.ErrUnexpectedEOF))
		_, err := front.Issue(ctx, request)
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Equal(t, [2]int{1, 0}, f.spent())
	})
}
