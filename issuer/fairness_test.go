package issuer

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/gif"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/admission"
	"vidimus/evidence"
	"vidimus/store"
	"vidimus/worker"
)

// long is estimated to take every slot that a call can.
var long = `{"title": "Log", "summary": "` + strings.Repeat("x", 400<<10) + `"}`

// flood has a new client send so many calls, and returns once each is running or waiting.
func (f *fixture) flood(front *Issuer, name string, calls int, body string) {
	client := f.addClient(name)
	client.Standard, client.Evidence = calls, calls
	for n := range calls {
		request := f.async(fmt.Sprint(n), body)
		request.Client = client
		f.issue(front, request)
	}
	synctest.Wait()
}

func (f *fixture) timed(front *Issuer, key, body string) time.Duration {
	start := time.Now()
	f.issue(front, f.call(key, body))
	return time.Since(start)
}

func takes(durations map[string]time.Duration) func(context.Context, worker.Job) error {
	return func(_ context.Context, job worker.Job) error {
		time.Sleep(durations[job.Client])
		return nil
	}
}

func TestOneClientsFloodDelaysNobodyElse(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.runner.set(takes(map[string]time.Duration{"short": time.Minute, "long": time.Minute}))
		front := f.start()
		f.flood(front, "short", 100, plain)
		f.flood(front, "long", 3, long)
		assert.Zero(t, f.timed(front, "short", plain))
		assert.Zero(t, f.timed(front, "long", long))
	})
}

func TestLongCallsNeverHoldEverySlot(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.runner.set(takes(map[string]time.Duration{"a": time.Second, "b": time.Second, "c": time.Second}))
		front := f.start()
		for _, name := range []string{"a", "b", "c"} {
			f.flood(front, name, 3, long)
		}
		assert.Zero(t, f.timed(front, "short", plain))
		assert.Equal(t, 2*time.Second, f.timed(front, "long", long), "behind one call of each client, two at a time")
	})
}

func TestACallThatKeepsFailingHoldsNoSlotWhileItWaits(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.runner.set(func(_ context.Context, job worker.Job) error {
			return map[string]error{"a": errTransient, "b": errTransient}[job.Client]
		})
		front := f.start()
		f.flood(front, "a", 2, long)
		f.flood(front, "b", 2, long)
		time.Sleep(time.Minute)
		assert.Zero(t, f.timed(front, "long", long))
	})
}

func TestPDFsAreMadeNoFasterThanTheyAreStored(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		record := &fault{Store: f.store, write: "commit"}
		record.times.Store(1 << 30)
		f.flood(f.start(func(c *Config) { c.Store = record }), "flood", 100, plain)
		time.Sleep(time.Minute)
		assert.EqualValues(t, maxCallSlots, f.runner.runs.Load())
		record.times.Store(0)
		time.Sleep(time.Minute)
		assert.EqualValues(t, 100, f.runner.runs.Load())
	})
}

func TestABatchIsDrawnInParallelAndRepeatsOnlyWhatFailed(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		var failed atomic.Bool
		f.runner.set(func(_ context.Context, job worker.Job) error {
			if string(job.Source) == referenced && !failed.Swap(true) {
				return errTransient
			}
			time.Sleep(time.Second)
			return nil
		})
		batch, start := f.call("key", `{"documents": [`+strings.Repeat(plain+",", 19)+referenced+`]}`), time.Now()
		batch.Batch = true
		assert.Len(t, f.issue(f.start(), batch).Results, 20)
		assert.EqualValues(t, 21, f.runner.runs.Load())
		assert.Equal(t, 2*time.Second, time.Since(start).Truncate(time.Second))
	})
}

func TestAClientsWaitingCallsAreCapped(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		const most = 400
		front, release := f.start(), f.runner.hold()
		f.client.Standard, f.client.Evidence = 1000, 1000
		var waiting sync.WaitGroup
		for n := range most {
			waiting.Go(func() { f.issue(front, f.call(fmt.Sprint(n), plain)) })
		}
		synctest.Wait()
		f.refuse(front, f.unread("one more"), admission.ErrClientBacklog)
		assert.Equal(t, [2]int{most, most}, f.spent())
		release()
		waiting.Wait()
		f.issue(front, f.call("one more", plain))
	})
}

func TestAnImageIsDecodedOnlyWithinTheLimitAndSpendsNoEvidenceIfItIsBad(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, gif.Encode(&file, image.NewGray(image.Rect(0, 0, 64, 64)), nil))
	file.Truncate(file.Len() - 10)
	damaged := fmt.Sprintf(`{"title": "Scan", "sections": [{"image": %q}]}`, base64.StdEncoding.EncodeToString(file.Bytes()))
	inBubble(t, func(t *testing.T, f *fixture) {
		f.client.Evidence = 1
		front := f.start()
		_, err := front.Issue(t.Context(), f.call("key", damaged))
		assert.ErrorAs(t, err, new(*evidence.InvalidError))
		assert.Equal(t, [2]int{1, 0}, f.spent())

		late := f.call("late", damaged)
		late.Body = after(func() { f.issue(front, f.call("key", plain)) }, late.Body)
		f.refuse(front, late, admission.ErrClientLimit)
	})
}

// filling is a store whose disk fills on demand.
type filling struct {
	*store.Store
	err error
}

func (f *filling) Writable() error { return f.err }

func TestACallIsRefusedIfTheDiskFilledWhileItsBodyCame(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		record, request := &filling{Store: f.store}, f.call("key", plain)
		request.Body = after(func() { record.err = store.ErrFull }, request.Body)
		f.refuse(f.start(func(c *Config) { c.Store = record }), request, ErrDatabaseUnavailable)
		assert.Zero(t, f.spent())
	})
}
