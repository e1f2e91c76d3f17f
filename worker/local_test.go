package worker

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/signing"
)

func TestLocalSealsWithOneTimeAndKeepsResultsApart(t *testing.T) {
	renderer, err := pdf.NewRenderer()
	require.NoError(t, err)
	sealer, err := signing.Open(t.Context(), signing.Config{DataDir: t.TempDir(), MayCreate: true})
	require.NoError(t, err)
	local := NewLocal(renderer, sealer, 2)

	var results []Result
	for _, name := range []string{"signing-audit", "minimal", "identity-check"} {
		result, err := local.Run(t.Context(), Job{ID: "id-" + name, Client: "acme", Source: testenv.Sample(t, name)})
		require.NoError(t, err)
		results = append(results, result)
	}
	seal := local.Fleet().Seals[0]
	for _, result := range results {
		assert.Equal(t, sha256.Sum256(result.PDF), result.SHA256, "a later job wrote over this PDF")
		assert.Equal(t, Seal{result.Certificate, "B-B", result.Root, seal.NotAfter}, seal)
		assert.Positive(t, result.Pages)
		assert.True(t, bytes.Contains(result.PDF, []byte(result.SignedAt.Format("(D:20060102150405"))), "signature's time")
		assert.True(t, bytes.Contains(result.PDF, []byte(result.SignedAt.Format(">2006-01-02T15:04:05"))), "metadata's time")
	}

	_, err = local.Run(t.Context(), Job{Source: []byte(`{"title": "x", "secret": 1}`)})
	require.ErrorIs(t, err, ErrUnfit)
	assert.NotContains(t, err.Error(), "secret")
}

// timed is a renderer and a sealer that only take time.
type timed struct {
	render, seal time.Duration
	onRender     func() error
	cannotSeal   error
	sealErr      error

	drawing atomic.Int32
	crowded atomic.Bool
}

func (d *timed) Render(dst []byte, _ *evidence.Document, issue pdf.Issue) (pdf.Output, error) {
	if d.onRender != nil {
		return pdf.Output{}, d.onRender()
	}
	if d.drawing.Add(1) > 1 {
		d.crowded.Store(true)
	}
	defer d.drawing.Add(-1)
	time.Sleep(d.render)
	return pdf.Output{PDF: append(dst, issue.ID...)}, nil
}

func (d *timed) Seal(_ context.Context, file []byte, _ time.Time) (signing.Sealed, error) {
	time.Sleep(d.seal)
	return signing.Sealed{PDF: file, SHA256: sha256.Sum256(file)}, d.sealErr
}

func (d *timed) Status() signing.Status { return signing.Status{Err: d.cannotSeal} }

var parsedJob = Job{Document: &evidence.Document{}}

func TestLocalErrorsSayWhetherToRetry(t *testing.T) {
	parts := &timed{}
	local := NewLocal(parts, parts, 1)
	run := func() error {
		_, err := local.Run(t.Context(), parsedJob)
		return err
	}
	parts.onRender = func() error { panic("secret") }
	require.ErrorIs(t, run(), ErrCrashed)
	assert.NotContains(t, run().Error(), "secret")
	parts.onRender = func() error { return []error{}[len(t.Name())] }
	assert.ErrorContains(t, run(), "index out of range")
	parts.onRender = func() error { return errors.New("too wide") }
	assert.ErrorIs(t, run(), ErrUnfit)

	parts.onRender, parts.sealErr = nil, errors.New("the timestamp server is away")
	requirePassing(t, run())
	assert.Positive(t, local.Fleet().Capacity)
	parts.sealErr, parts.cannotSeal = nil, errors.New("the certificate has expired")
	requirePassing(t, run())
	assert.Zero(t, local.Fleet().Capacity)
	parts.cannotSeal = nil
	assert.NoError(t, run(), "the panics gave their core back")
}

func TestLocalCapacityKeepsACoreBusyAndNoMore(t *testing.T) {
	for _, work := range []struct {
		render, seal time.Duration
		capacity     int
	}{
		{300 * time.Millisecond, 20 * time.Millisecond, 2},
		{400 * time.Microsecond, 200 * time.Microsecond, 7},
		{5 * time.Millisecond, 100 * time.Millisecond, 22},
		{400 * time.Microsecond, 100 * time.Millisecond, maxJobsPerCore},
	} {
		t.Run(fmt.Sprint(work), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				parts := &timed{render: work.render, seal: work.seal}
				local := NewLocal(parts, parts, 1)
				require.Equal(t, minJobsPerCore, local.Fleet().Capacity)
				keepFull(t, local, 300)
				require.Equal(t, work.capacity, local.Fleet().Capacity)

				const rounds = 20
				start := time.Now()
				var callers sync.WaitGroup
				for range work.capacity {
					callers.Go(func() {
						for range rounds {
							_, err := local.Run(t.Context(), parsedJob)
							assert.NoError(t, err)
						}
					})
				}
				callers.Wait()
				perSecond := float64(rounds*work.capacity) / time.Since(start).Seconds() // on the bubble's fake clock
				assert.Greater(t, perSecond, 0.9*min(1/work.render.Seconds(), 640))
				assert.False(t, parts.crowded.Load(), "one core drew two documents at once")
			})
		})
	}
}

// queueing is a signer that works on so many seals at a time.
type queueing struct {
	timed
	sessions chan struct{}
	takes    atomic.Int64
}

func (q *queueing) Seal(ctx context.Context, file []byte, at time.Time) (signing.Sealed, error) {
	q.sessions <- struct{}{}
	defer func() { <-q.sessions }()
	time.Sleep(time.Duration(q.takes.Load()))
	return q.timed.Seal(ctx, file, at)
}

func TestLocalCapacityFollowsWhatTheSignerCanDoAtOnce(t *testing.T) {
	for sessions, want := range map[int][2]int{1: {2, 5}, 8: {8, 20}, 1000: {maxJobsPerCore, maxJobsPerCore}} {
		synctest.Test(t, func(t *testing.T) {
			parts := &queueing{timed: timed{render: 400 * time.Microsecond}, sessions: make(chan struct{}, sessions)}
			local := NewLocal(parts, parts, 1)
			for _, takes := range []time.Duration{50 * time.Millisecond, time.Second} { // the second is a signer that has slowed
				parts.takes.Store(int64(takes))
				keepFull(t, local, 2000)
				capacity := local.Fleet().Capacity
				assert.True(t, want[0] <= capacity && capacity <= want[1], "%d jobs for %d sessions of %s", capacity, sessions, takes)
			}
		})
	}
}

// keepFull runs jobs as a front does, always as many as the worker asks for.
func keepFull(t *testing.T, local *Local, jobs int) {
	ended, running := make(chan struct{}), 0
	for range jobs {
		for ; running < local.Fleet().Capacity; running++ {
			go func() {
				_, err := local.Run(t.Context(), parsedJob)
				assert.NoError(t, err)
				ended <- struct{}{}
			}()
		}
		<-ended
		running--
	}
	for range running {
		<-ended
	}
}
