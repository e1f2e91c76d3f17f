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
	"vidimus/internal/pdffile"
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
		file, err := pdffile.Open(result.PDF)
		require.NoError(t, err)
		assert.Contains(t, string(file.Catalog().Get("Metadata").Data()), result.SignedAt.Format(">2006-01-02T15:04:05"), "metadata's time")
	}

	_, err = local.Run(t.Context(), Job{Source: []byte(`{"title": "x", "secret": 1}`)})
	requireTransient(t, err)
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

func (d *timed) SealEvidence(_ context.Context, file []byte, _ time.Time, _ *signing.Provenance) (signing.Sealed, error) {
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

	parts.onRender, parts.sealErr = nil, errors.New("the timestamp server is unavailable")
	requireTransient(t, run())
	assert.Positive(t, local.Fleet().Capacity)
	parts.sealErr, parts.cannotSeal = nil, errors.New("the certificate has expired")
	requireTransient(t, run())
	assert.Zero(t, local.Fleet().Capacity)
	parts.cannotSeal = nil
	assert.NoError(t, run(), "the panics gave their core back")
}

func TestLocalCapacityKeepsACoreBusy(t *testing.T) {
	for _, parts := range []*timed{
		{render: 300 * time.Millisecond, seal: 20 * time.Millisecond},
		{render: 400 * time.Microsecond, seal: 200 * time.Microsecond},
		{render: 5 * time.Millisecond, seal: 100 * time.Millisecond},
		{render: 400 * time.Microsecond, seal: 100 * time.Millisecond},
	} {
		t.Run(fmt.Sprint(parts.render, parts.seal), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const rounds = 20
				local, start := NewLocal(parts, parts, 1), time.Now()
				var callers sync.WaitGroup
				for range local.Fleet().Capacity {
					callers.Go(func() {
						for range rounds {
							_, err := local.Run(t.Context(), parsedJob)
							assert.NoError(t, err)
						}
					})
				}
				callers.Wait()
				perSecond := float64(rounds*local.Fleet().Capacity) / time.Since(start).Seconds() // on the bubble's fake clock
				assert.Greater(t, perSecond, 0.9*min(1/parts.render.Seconds(), 640))
				assert.False(t, parts.crowded.Load(), "one client had two documents drawn at once on one core")
			})
		})
	}
}

func TestLocalDrawsAShortJobWhileLongOnesHoldEveryCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parts := &timed{render: time.Second}
		local := NewLocal(parts, parts, 1)
		var long []<-chan error
		for _, client := range []string{"bank", "bank", "insurer", "notary"} {
			long = append(long, runInBackground(t.Context(), local, Job{Client: client, Cost: time.Minute, Document: parsedJob.Document}))
		}
		synctest.Wait()
		start := time.Now()
		_, err := local.Run(t.Context(), parsedJob)
		require.NoError(t, err)
		assert.Equal(t, parts.render, time.Since(start))
		for _, outcome := range long {
			assert.NoError(t, <-outcome)
		}
	})
}
