package signing_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/signing"
	_ "vidimus/signing/identity/cloud"
	"vidimus/signing/signingtest/kmstest"
	"vidimus/worker"
)

// BenchmarkSlowKey keeps a worker with one core as busy as a front would, first with a key in a file, then with one
// that takes 30 ms behind AWS's SDK and TLS. With -cpu 1, the key's server runs on that same core.
func BenchmarkSlowKey(b *testing.B) {
	w, document := newWorld(b), testenv.Sample(b, "signing-audit")
	renderer, err := pdf.NewRenderer()
	require.NoError(b, err)
	local, slow := w.config(""), w.config("")
	key := kmstest.NewSandbox(b).AWS(b, w.signer.Key)
	key.Delay, slow.Key = 30*time.Millisecond, key.URI

	rateWith := func(config signing.Config) func() float64 {
		runner := worker.NewLocal(renderer, open(b, config), 1)
		return func() float64 {
			var done atomic.Int64
			var jobs sync.WaitGroup
			start := time.Now()
			for range runner.Fleet().Capacity {
				jobs.Go(func() {
					for time.Since(start) < 2*time.Second {
						if _, err := runner.Run(b.Context(), worker.Job{ID: "id", Client: "example", Source: document}); !assert.NoError(b, err) {
							return
						}
						done.Add(1)
					}
				})
			}
			jobs.Wait()
			return float64(done.Load()) / time.Since(start).Seconds()
		}
	}
	localRate, slowRate := rateWith(local), rateWith(slow)
	slowRate() // makes the connections
	var withLocal, withSlow float64
	for b.Loop() {
		withLocal += localRate()
		withSlow += slowRate()
	}
	b.ReportMetric(withLocal/float64(b.N), "local-documents/s")
	b.ReportMetric(withSlow/float64(b.N), "slow-documents/s")
	b.ReportMetric(withSlow/withLocal, "slow/local")
	b.ReportMetric(0, "ns/op")
}
