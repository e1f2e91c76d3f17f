package issuer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/admission"
	"vidimus/store"
	"vidimus/worker"
)

var errTransient = errors.New("a transient error")

// fault fails one kind of write a number of times.
type fault struct {
	*store.Store
	write   string
	stored  bool // the write goes through all the same
	inDoubt bool
	times   atomic.Int32
}

func (f *fault) apply(write string, do func() error) error {
	if write != f.write || f.times.Add(-1) < 0 {
		return do()
	}
	if f.stored {
		_ = do() // whatever it says is lost
	}
	if f.inDoubt {
		return store.ErrInDoubt
	}
	return errTransient
}

func (f *fault) Accept(ctx context.Context, call *store.Call, submissions []store.Submission, now time.Time) error {
	return f.apply("accept", func() error { return f.Store.Accept(ctx, call, submissions, now) })
}

func (f *fault) Reopen(ctx context.Context, call *store.Call) error {
	return f.apply("reopen", func() error { return f.Store.Reopen(ctx, call) })
}

func (f *fault) Commit(ctx context.Context, settlement store.Settlement) error {
	return f.apply("commit", func() error { return f.Store.Commit(ctx, settlement) })
}

func (f *fault) Fail(ctx context.Context, settlement store.Settlement) error {
	return f.apply("fail", func() error { return f.Store.Fail(ctx, settlement) })
}

func (f *fault) TakeOver(ctx context.Context, from store.Unfinished, frontID, lease string) (call store.Call, err error) {
	return call, f.apply("takeover", func() (err error) {
		call, err = f.Store.TakeOver(ctx, from, frontID, lease)
		return err
	})
}

func (f *fault) Beat(ctx context.Context, frontID string) (others []store.Front, err error) {
	return others, f.apply("beat", func() (err error) {
		others, err = f.Store.Beat(ctx, frontID)
		return err
	})
}

func (f *fault) Dismiss(ctx context.Context, front store.Front) error {
	return f.apply("dismiss", func() error { return f.Store.Dismiss(ctx, front) })
}

func (f *fault) Quarantine(ctx context.Context, call *store.Call) error {
	return f.apply("trial", func() error { return f.Store.Quarantine(ctx, call) })
}

func TestEachWriteOfATakeoverFailedBothWaysEndsInOneCharge(t *testing.T) {
	for _, write := range []string{"beat", "dismiss", "trial"} {
		for _, stored := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stored=%t", write, stored), func(t *testing.T) {
				inBubble(t, func(t *testing.T, f *fixture) {
					record := &fault{Store: f.store, write: write, stored: stored, inDoubt: true}
					record.times.Store(3)
					shared := func(c *Config) { c.Store, c.SoleFront, c.InProcess = record, false, true }
					front := f.start(shared)
					f.runner.hold()
					answer := f.issue(front, f.async("key", plain))
					crash(front)
					front = f.start(shared)
					time.Sleep(15 * time.Second)
					crash(front)
					f.runner.set(nil)
					f.start(shared)
					time.Sleep(15 * time.Second)

					assert.Less(t, record.times.Load(), int32(3), "the fault was not reached")
					assert.Equal(t, store.Completed, f.status(answer))
					assert.EqualValues(t, 3, f.charged())
				})
			})
		}
	}
}

// One call lives through every write: it is accepted, fails, is reopened, loses its front, is taken over and committed.
func TestEachWriteFailedBothWaysEndsInOnePDFAndOneCharge(t *testing.T) {
	for _, write := range []string{"accept", "fail", "reopen", "takeover", "commit"} {
		for _, stored := range []bool{false, true} {
			for _, times := range []int32{1, 3} {
				t.Run(fmt.Sprintf("%s/stored=%t/%dx", write, stored, times), func(t *testing.T) {
					inBubble(t, func(t *testing.T, f *fixture) {
						record := &fault{Store: f.store, write: write, stored: stored, inDoubt: true}
						record.times.Store(times)
						faulty := func(c *Config) { c.Store = record }
						resendUntil := func(front *Issuer, want error) Answer {
							for range 10 {
								if answer, err := front.Issue(t.Context(), f.call("key", plain)); errors.Is(err, want) {
									return answer
								}
								time.Sleep(2 * time.Second)
							}
							require.FailNow(t, "resending never gave", "%v", want)
							return Answer{}
						}

						front := f.start(faulty)
						f.runner.fail(worker.ErrUnfit)
						failed := resendUntil(front, ErrFailed)
						f.runner.hold()
						resendUntil(front, ErrInProgress)
						crash(front)
						f.runner.set(nil)
						done := resendUntil(f.start(faulty), nil)

						assert.Less(t, record.times.Load(), times, "the fault was not reached")
						assert.Equal(t, failed.Results[0].ID, done.Results[0].ID)
						assert.EqualValues(t, 3, f.charged())
						page, err := f.store.List(t.Context(), store.Query{ClientID: f.client.ID, Limit: 10})
						require.NoError(t, err)
						assert.Equal(t, []store.Evidence{done.Results[0].Evidence}, page.Items)
					})
				})
			}
		}
	}
}

func TestAnAcceptanceThatFailsForSureSpendsNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		record := &fault{Store: f.store, write: "accept"}
		record.times.Store(1)
		front := f.start(func(c *Config) { c.Store = record })
		answer := f.refuse(front, f.call("key", plain), ErrDatabaseUnavailable)
		assert.Equal(t, f.client.Evidence, answer.Quota.Standings[1].Remaining)
		assert.Equal(t, [2]int{0, 0}, f.spent())
		assert.False(t, f.issue(front, f.call("key", referenced)).Replayed)
	})
}

func TestACommitReportedFailedStillAnswersItsCaller(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		record := &fault{Store: f.store, write: "commit", stored: true, inDoubt: true}
		record.times.Store(1)
		answer := f.issue(f.start(func(c *Config) { c.Store = record }), f.call("key", plain))
		assert.False(t, answer.Replayed)
		assert.EqualValues(t, 3, answer.Charged)
		assert.Equal(t, store.Completed, answer.Results[0].Status)
	})
}

func TestTransientErrorsAreRetriedForFifteenMinutes(t *testing.T) {
	for name, cause := range map[string]func(*scriptedRunner){
		"a fault":   func(*scriptedRunner) {},
		"no worker": func(r *scriptedRunner) { r.capacity.Store(0) },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				front := f.start()
				f.runner.fail(errTransient)
				answer := f.issue(front, f.async("key", plain))
				cause(f.runner)
				time.Sleep(15*time.Minute - time.Second)
				assert.Equal(t, store.Pending, f.status(answer))
				time.Sleep(retries.Max + time.Second)
				assert.Equal(t, store.Failed, f.status(answer))
				assert.Zero(t, f.charged())

				f.runner.set(nil)
				f.runner.capacity.Store(1)
				again := f.issue(front, f.call("key", plain))
				assert.Equal(t, answer.Results[0].ID, again.Results[0].ID)
				assert.Equal(t, [2]int{1, 1}, f.spent())
				assert.EqualValues(t, 3, f.charged())
			})
		})
	}
}

func TestADocumentThatCrashesThreeWorkersFailsItsWholeBatch(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		var crashes atomic.Int32
		f.runner.set(func(_ context.Context, job worker.Job) error {
			if string(job.Source) == referenced {
				crashes.Add(1)
				return worker.ErrCrashed
			}
			return nil
		})
		batch := f.call("key", `{"documents": [`+plain+`,`+referenced+`]}`)
		batch.Batch = true
		answer := f.refuse(f.start(), batch, ErrFailed)
		assert.EqualValues(t, 3, crashes.Load())
		assert.Equal(t, []store.Status{store.Failed, store.Failed}, []store.Status{answer.Results[0].Status, answer.Results[1].Status})
		assert.Zero(t, f.charged())
	})
}

func TestOnlyTheCallThatKeepsKillingTheServiceFails(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		inProcess := func(c *Config) { c.InProcess = true }
		front := f.start(inProcess)
		f.runner.hold()
		poison, innocent := f.issue(front, f.async("poison", referenced)), f.issue(front, f.async("innocent", plain))
		crash(front)
		crash(f.start(inProcess))

		f.runner.set(func(ctx context.Context, job worker.Job) error {
			if strings.Contains(string(job.Source), "reference") {
				<-ctx.Done()
			}
			return ctx.Err()
		})
		crash(f.start(inProcess))
		f.start(inProcess)
		assert.Equal(t, store.Failed, f.status(poison))
		assert.Equal(t, store.Completed, f.status(innocent))
	})
}

func TestADeadFrontsCallIsTakenOverAndALivingOnesIsNot(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start(func(c *Config) { c.SoleFront = false })
		f.start(func(c *Config) { c.SoleFront, c.Runner = false, newRunner() })
		f.runner.hold()
		answer := f.issue(front, f.async("key", plain))
		time.Sleep(time.Minute)
		assert.Equal(t, store.Pending, f.status(answer))
		crash(front)
		time.Sleep(10 * time.Second)
		assert.Equal(t, store.Completed, f.status(answer))
	})
}

// frozen is a front whose beats do not arrive.
type frozen struct{ *store.Store }

func (frozen) Beat(context.Context, string) ([]store.Front, error) { return nil, errTransient }

func TestAFrontThatLostItsLeaseAnswersWithTheWinnersPDF(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		slow := f.start(func(c *Config) { c.SoleFront, c.Store = false, frozen{f.store} })
		f.start(func(c *Config) { c.SoleFront, c.Runner = false, newRunner() })
		f.runner.set(func(context.Context, worker.Job) error { time.Sleep(20 * time.Second); return nil })

		answer := f.issue(slow, f.call("key", plain))
		stored, err := f.store.EvidenceByID(t.Context(), answer.Results[0].ID)
		require.NoError(t, err)
		assert.Equal(t, Result{Evidence: stored}, answer.Results[0])
		assert.EqualValues(t, 3, f.charged())
	})
}

func TestClosingRefusesNewWorkAndHandsOverTheRest(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start(func(c *Config) { c.SoleFront = false })
		f.runner.hold()
		answer := f.issue(front, f.async("key", plain))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		closed := make(chan error)
		go func() { closed <- front.Close(ctx) }()
		synctest.Wait()
		f.refuse(front, f.call("late", plain), admission.ErrStopping)
		require.NoError(t, <-closed)

		f.start(func(c *Config) { c.SoleFront, c.Runner = false, newRunner() })
		assert.Equal(t, store.Completed, f.status(answer))
	})
}

func TestTheNeighboursOfADocumentThatCrashesWorkersAreSpared(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.runner.capacity.Store(2)
		var lastCrash atomic.Int64
		f.runner.set(func(_ context.Context, job worker.Job) error {
			start := time.Now()
			if string(job.Source) == referenced {
				lastCrash.Store(start.Add(time.Second).UnixNano())
			}
			time.Sleep(time.Second)
			if lastCrash.Load() > start.UnixNano() {
				return worker.ErrCrashed
			}
			return nil
		})
		front := f.start()
		poison, neighbour := f.issue(front, f.async("poison", referenced)), f.issue(front, f.async("neighbour", plain))
		time.Sleep(time.Minute)
		assert.Equal(t, store.Failed, f.status(poison))
		assert.Equal(t, store.Completed, f.status(neighbour))
	})
}

func TestAFrontThatLostItsLeaseAnswersWithThePriceThatWasCharged(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		slow, others := f.start(func(c *Config) { c.SoleFront, c.Store = false, frozen{f.store} }), newRunner()
		others.fail(worker.ErrUnfit)
		other := f.start(func(c *Config) { c.SoleFront, c.Runner = false, others })
		release, again := f.runner.hold(), f.call("key", plain)
		again.Client.Price = 5
		go func() {
			defer release()
			time.Sleep(2 * leaseTick)
			others.set(nil)
			_, err := other.Issue(t.Context(), again)
			assert.NoError(t, err)
		}()
		assert.EqualValues(t, 5, f.issue(slow, f.call("key", plain)).Charged)
		assert.EqualValues(t, 5, f.charged())
	})
}

func TestASuspectWhoseCommitIsSlowIsNotBlamedForTheNextOne(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		inProcess := func(c *Config) { c.InProcess = true }
		front := f.start(inProcess)
		f.runner.hold()
		calls := []Answer{f.issue(front, f.async("one", plain)), f.issue(front, f.async("other", plain))}
		crash(front)
		crash(f.start(inProcess))

		// Whichever runs first is innocent, and its commit is held up. The second kills the service.
		var innocent atomic.Pointer[string]
		f.runner.set(func(ctx context.Context, job worker.Job) error {
			if !innocent.CompareAndSwap(nil, &job.ID) && *innocent.Load() != job.ID {
				<-ctx.Done()
			}
			return ctx.Err()
		})
		record := &fault{Store: f.store, write: "commit"}
		record.times.Store(3)
		runs := f.runner.runs.Load()
		front = f.start(inProcess, func(c *Config) { c.Store = record })
		for f.runner.runs.Load() < runs+2 {
			time.Sleep(time.Millisecond)
		}
		crash(front)
		f.start(inProcess)
		for _, call := range calls {
			assert.Equal(t, call.Results[0].ID == *innocent.Load(), f.status(call) == store.Completed)
		}
	})
}
