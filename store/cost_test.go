package store

import (
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// BenchmarkCall is all the SQL of one call with a 10 KB document and a 40 KB PDF.
func BenchmarkCall(b *testing.B) {
	for _, load := range []struct{ callers, clients int }{{1, 1}, {16, 1}, {256, 16}} {
		b.Run(fmt.Sprintf("callers=%d/clients=%d", load.callers, load.clients), func(b *testing.B) {
			f, ctx := newFixture(b, ""), b.Context()
			token, err := f.token(f.secret, noon)
			require.NoError(b, err)
			document, pdf := make([]byte, 10<<10), make([]byte, 40<<10)
			var left atomic.Int64
			left.Store(int64(b.N))
			start := cpuTime(b)
			var running sync.WaitGroup
			for n := range load.callers {
				f := *f
				f.client.ID += fmt.Sprint(n % load.clients)
				running.Go(func() {
					for left.Add(-1) >= 0 {
						call, submissions := f.draft(rand.Text(), noon, rand.Text())
						submissions[0].Document = document
						_, _, err := f.ClientByToken(ctx, token, noon)
						assert.NoError(b, err)
						_, err = f.CallByKey(ctx, call.Key, noon)
						assert.ErrorIs(b, err, ErrNotFound)
						_, err = f.Cached(ctx, f.client.ID, submissions[0].Fingerprint)
						assert.ErrorIs(b, err, ErrNotFound)
						assert.NoError(b, f.Accept(ctx, call, submissions, noon))
						done := SealedPDF{ID: submissions[0].ID, PDF: pdf, Seal: Seal{SHA256: digest(call.ID), SignedAt: noon}}
						assert.NoError(b, f.Commit(ctx, Settlement{Call: call, Sealed: []*SealedPDF{&done}, At: noon}))
					}
				})
			}
			running.Wait()
			b.ReportMetric(float64((cpuTime(b)-start).Microseconds())/float64(b.N), "cpu-µs/op")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
