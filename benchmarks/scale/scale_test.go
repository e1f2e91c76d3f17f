package scale

import (
	"bytes"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/service/servicetest"
)

// Each benchmark is one experiment that compares two set-ups; they are run with -benchtime 1x.

// The target is at most 10 added-ms.
func BenchmarkQueueOverhead(b *testing.B) {
	r := newRig(b)
	r.addWorkers(1, 0)
	embedded, queued := newCaller(b, servicetest.Start(b, service.Config{})), newCaller(b, r.front)
	document := testenv.Sample(b, "signing-audit")
	var direct, throughQueue []time.Duration
	for range 200 {
		time.Sleep(10 * time.Millisecond) // each call finds its worker idle
		direct = append(direct, embedded.issue(document))
		time.Sleep(10 * time.Millisecond)
		throughQueue = append(throughQueue, queued.issue(document))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(percentile(direct, 50)), "embedded-p50-ms")
	b.ReportMetric(milliseconds(percentile(throughQueue, 50)-percentile(direct, 50)), "added-ms")
}

// The target is a speedup of 1.7. The front, Redis and the callers need some of a third core.
func BenchmarkTwoWorkersOnLargeDocuments(b *testing.B) {
	compareWorkers(b, 2, 0, largeDocument(2000), 4)
}

// The target is a speedup of 7.
func BenchmarkEightWorkersWithASlowSigner(b *testing.B) {
	compareWorkers(b, 8, 50*time.Millisecond, testenv.Sample(b, "signing-audit"), 16)
}

func compareWorkers(b *testing.B, workers int, signerDelay time.Duration, document []byte, callsPerWorker int) {
	const period = 8 * time.Second
	r := newRig(b)
	client := newCaller(b, r.front)
	r.addWorkers(1, signerDelay)
	one := client.throughput(document, callsPerWorker, period)
	r.addWorkers(workers-1, signerDelay)
	many := client.throughput(document, workers*callsPerWorker, period)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(one, "one-worker-docs/s")
	b.ReportMetric(many/one, "speedup")
}

// The target is a flooded-p99-ms within allowed-ms: three times the p99 alone, plus one job's time.
func BenchmarkFairnessUnderAFlood(b *testing.B) {
	for _, load := range []struct {
		name     string
		document []byte
	}{{"small", testenv.Sample(b, "signing-audit")}, {"large", largeDocument(500)}} {
		b.Run("embedded/"+load.name, func(b *testing.B) {
			measureFairness(b, servicetest.Start(b, service.Config{}), load.document)
		})
		b.Run("redis/"+load.name, func(b *testing.B) {
			r := newRig(b)
			r.addWorkers(1, 0)
			measureFairness(b, r.front, load.document)
		})
	}
}

func measureFairness(b *testing.B, front *service.Service, document []byte) {
	quiet := newCaller(b, front)
	sample := func() (times []time.Duration) {
		for range 300 {
			time.Sleep(10 * time.Millisecond)
			times = append(times, quiet.issue(document))
		}
		return times
	}
	quiet.issue(document) // loads the fonts
	alone := sample()
	stop := flood(newCaller(b, front), document)
	flooded := sample()
	stop()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(percentile(alone, 99)), "alone-p99-ms")
	b.ReportMetric(milliseconds(percentile(flooded, 99)), "flooded-p99-ms")
	b.ReportMetric(milliseconds(3*percentile(alone, 99)+percentile(alone, 50)), "allowed-ms")
}

// flood returns once the client's backlog is full, and keeps it so until stop is called.
func flood(client caller, document []byte) (stop func()) {
	batch := slices.Concat([]byte(`{"documents": [`), bytes.Join(slices.Repeat([][]byte{document}, 5), []byte(",")), []byte("]}"))
	full, stopped := make(chan struct{}), make(chan struct{})
	markFull := sync.OnceFunc(func() { close(full) })
	var lanes sync.WaitGroup
	for range 8 {
		lanes.Go(func() {
			for wait := time.Duration(0); ; {
				select {
				case <-stopped:
					return
				case <-time.After(wait):
				}
				wait = 0
				if status := client.post(wire.PathBatch, batch, true); status != http.StatusAccepted {
					assert.Equal(client.b, http.StatusTooManyRequests, status)
					markFull()
					wait = 20 * time.Millisecond // far sooner than Retry-After allows
				}
			}
		})
	}
	<-full
	return func() {
		close(stopped)
		lanes.Wait()
	}
}
