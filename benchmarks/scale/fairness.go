package scale

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"vidimus/api/wire"
	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
)

// fillLimit is how long a flood gets to fill its backlog. Small documents may be finished as fast as they are accepted.
const fillLimit = 3 * time.Second

// floods tries single documents, and batches, whose PDFs are stored in one commit that nothing can come between.
func (e experiments) floods(ctx context.Context) error {
	medium, err := documents.New("500 events", documents.Events(500), e.Seed)
	if err != nil {
		return err
	}
	slow := rig.Setup{Workers: 2, WorkerCommand: e.slowWorker}
	if err := e.fairness(ctx, contest{slow, " with a 50 ms signer", e.Usual, 20, 10}); err != nil {
		return err
	}
	for _, document := range []*documents.Varier{e.Usual, medium} {
		for _, batch := range []int{1, 20} {
			for _, setup := range []rig.Setup{{}, {Workers: 1}} {
				if err := e.fairness(ctx, contest{setup, "", document, batch, 40}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// contest is between a quiet client and one that floods, both with the same kind of document.
type contest struct {
	setup     rig.Setup
	remark    string
	document  *documents.Varier
	batch     int     // documents in each call of the flood
	perSecond float64 // the quiet client's calls
}

// fairness allows a quiet client's p99 under another's flood to be three times its p99 alone, plus one job's time.
func (e experiments) fairness(ctx context.Context, c contest) error {
	return e.withCaller(ctx, c.setup, func(site *rig.Site, quiet *rig.Caller) error {
		flooder, err := site.AddCaller(ctx, rig.Unlimited)
		if err != nil {
			return err
		}
		call := quiet.Issuing(ctx, c.document)
		measure.Saturate(ctx, 1, e.Period/4, call) // loads the fonts
		alone := measure.AtRate(ctx, c.perSecond, 8*e.Period, call)
		var flooded *measure.Run
		if err := flood(ctx, flooder, c.document.Batch(0, c.batch), 8*e.Period, func() { flooded = measure.AtRate(ctx, c.perSecond, 8*e.Period, call) }); err != nil {
			return err
		}
		const created = http.StatusCreated
		e.table.AtMost(fmt.Sprintf("p99 in ms while another client floods: %s%s, %s, %d a call", c.setup, c.remark, c.document.Name, c.batch),
			3*alone.PercentileMs(created, 99)+alone.PercentileMs(created, 50), flooded.PercentileMs(created, 99))
		return errors.Join(alone.Expect(created), flooded.Expect(created))
	})
}

// flood fills the client's backlog, and keeps it full while meanwhile runs, which takes period.
// It repeats one batch, to leave the cores to the service.
func flood(ctx context.Context, flooder *rig.Caller, batch []byte, period time.Duration, meanwhile func()) error {
	flooding, stop := context.WithCancel(ctx)
	defer stop()
	full, ended := make(chan struct{}), make(chan *measure.Run, 1)
	markFull := sync.OnceFunc(func() { close(full) })
	go func() {
		ended <- measure.Saturate(flooding, 64, fillLimit+period, func() (int, error) {
			header := flooder.Header(rand.Text())
			header.Set("Prefer", "respond-async")
			header.Set("Cache-Control", "no-cache")
			status, err := flooder.Post(ctx, wire.PathBatch, header, batch)
			if status != http.StatusAccepted {
				markFull()
				time.Sleep(200 * time.Millisecond) // far sooner than Retry-After allows
			}
			return status, err
		})
	}()
	select {
	case <-full:
	case <-time.After(fillLimit):
	}
	meanwhile()
	stop()
	return (<-ended).Expect(http.StatusAccepted, http.StatusTooManyRequests)
}
