package export_test

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/ledger/export"
)

var documents = flag.Int("documents", 100_000, "the size of BenchmarkScale's larger export; a multiple of 1,000")

// cost is what some work took: the least time of a few runs, and the most heap, in use or not yet collected.
type cost struct {
	time       time.Duration
	live, heap float64
}

func measure(work func()) (c cost) {
	const runs = 3
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	for run := range runs {
		runtime.GC()
		done := make(chan struct{})
		var watcher sync.WaitGroup
		watcher.Go(func() {
			for tick := time.Tick(2 * time.Millisecond); ; {
				metrics.Read(samples)
				c.live, c.heap = max(c.live, float64(samples[0].Value.Uint64())), max(c.heap, float64(samples[1].Value.Uint64()))
				select {
				case <-tick:
				case <-done:
					return
				}
			}
		})
		start := time.Now()
		work()
		if took := time.Since(start); run == 0 || took < c.time {
			c.time = took
		}
		close(done)
		watcher.Wait()
	}
	return c
}

// BenchmarkScale exports real evidence over HTTP to a file and verifies that, at a tenth of -documents and at all of them.
// Memory is what each further entry adds to the peak. It needs about 40 KB of temporary disk for each document.
func BenchmarkScale(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(200)) // as the service has it
	s, path := newSite(b, b.TempDir()), filepath.Join(b.TempDir(), "export.zip")
	shop, issued := s.add("shop"), 0
	s.options.Now = time.Now().Add(24 * time.Hour)
	var exporting, verifying [2]cost
	sizes := [2]int{*documents / 10, *documents}
	for i, size := range sizes {
		for ; issued < size; issued += 100 {
			shop.issue(100)
		}
		exporting[i] = measure(func() {
			file, err := os.Create(path)
			require.NoError(b, err)
			require.NoError(b, shop.Export(b.Context(), file, unbounded, unbounded))
			require.NoError(b, file.Close())
		})
		verifying[i] = measure(func() {
			defer debug.SetGCPercent(debug.SetGCPercent(export.GCPercent))
			file, err := os.Open(path)
			require.NoError(b, err)
			defer file.Close()
			info, err := file.Stat()
			require.NoError(b, err)
			files, err := export.InArchive(file, info.Size())
			require.NoError(b, err)
			report := export.Verify(b.Context(), files, s.options)
			require.True(b, report.Valid)
			require.Equal(b, size, report.Totals.Valid)
		})
	}
	b.ReportMetric(0, "ns/op")
	for name, costs := range map[string][2]cost{"export": exporting, "verify": verifying} {
		small, large, further := costs[0], costs[1], float64(sizes[1]-sizes[0])
		b.ReportMetric(small.time.Seconds(), name+"-small-s")
		b.ReportMetric(large.time.Seconds(), name+"-large-s")
		b.ReportMetric(float64(large.time)/float64(small.time), name+"-times")
		b.ReportMetric((large.live-small.live)/further, name+"-live-B/entry")
		b.ReportMetric((large.heap-small.heap)/further, name+"-heap-B/entry")
		b.ReportMetric(large.heap/1e6, name+"-heap-MB")
	}
}
