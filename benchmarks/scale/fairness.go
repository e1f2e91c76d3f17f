package scale

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"vidimus/api/wire"
	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
)

const (
	quietPerSecond = 50
	// maxSlowdown is how many times its p99 alone a quiet client's p99 may be beside any other.
	maxSlowdown = 20
	headStart   = 2 * time.Second // of the neighbour
)

// neighbour is a client that keeps sending what is hardest on the service.
type neighbour struct {
	name        string
	connections int
	path        string
	body        func() io.Reader
	worker      []string // the command of a worker that it needs, and so cannot run embedded
}

func (e experiments) neighbours() ([]neighbour, error) {
	fixed := func(body []byte) func() io.Reader { return func() io.Reader { return bytes.NewReader(body) } }
	bombs, err := documents.TransparentImages(3, 7071)
	if err != nil {
		return nil, err
	}
	damaged := bytes.Replace(bombs, []byte("]}"), []byte(`, {"image": "`+documents.DamagedImage()+`"}]}`), 1)
	slowly := func() io.Reader { return &trickle{bytes.NewReader(documents.Attachment(30_000))} }
	return []neighbour{
		{"150 megapixels in 25 KB", 60, wire.PathEvidence, fixed(bombs), nil},
		{"the same, refused for a fourth image", 60, wire.PathEvidence, fixed(damaged), nil},
		{"three slow chunked uploads", 3, wire.PathEvidence, slowly, nil},
		{"large jobs that always fail", 4, wire.PathEvidence, fixed(documents.Attachment(20 << 20)), append(e.faultyWorker, "--fail-over", "1000000")},
		{"batches of 100", 64, wire.PathBatch, fixed(e.Usual.Batch(0, 100)), nil},
		{"tables of 60,000 × 12", 8, wire.PathEvidence, fixed(documents.Table(60_000, 12)), nil},
		{"tables of 199,000 × 20", 3, wire.PathEvidence, fixed(documents.Table(199_000, 20)), nil},
	}, nil
}

func (e experiments) fairness(ctx context.Context) error {
	consent, err := documents.Consent()
	if err != nil {
		return err
	}
	small, err := documents.New("consent", consent, e.Seed)
	if err != nil {
		return err
	}
	neighbours, err := e.neighbours()
	for _, n := range neighbours {
		for _, setup := range []rig.Setup{{}, {Workers: 1, WorkerCommand: n.worker}} {
			if err == nil && (n.worker == nil || setup.Workers > 0) {
				err = e.contest(ctx, setup, small, n)
			}
		}
	}
	return err
}

// contest times a quiet client's small calls, which have a signature image, first alone and then beside the neighbour.
func (e experiments) contest(ctx context.Context, setup rig.Setup, small *documents.Varier, n neighbour) error {
	return e.WithCaller(ctx, setup, func(site *rig.Site, quiet *rig.Caller) error {
		noisy, err := site.AddCaller(ctx, rig.Unlimited)
		if err != nil {
			return err
		}
		call, period := quiet.Issuing(ctx, small), 8*e.Period
		measure.Saturate(ctx, 1, e.Period/4, call) // loads the fonts
		alone := measure.AtRate(ctx, quietPerSecond, period, call)

		sending, stop := context.WithCancel(ctx)
		defer stop()
		sent := make(chan *measure.Run, 1)
		go func() { sent <- measure.Saturate(sending, n.connections, time.Hour, n.sending(sending, noisy)) }()
		time.Sleep(headStart)
		beside := measure.AtRate(ctx, quietPerSecond, period, call)
		stop()
		answers := (<-sent).Latencies
		if len(answers[http.StatusAccepted])+len(answers[http.StatusUnprocessableEntity]) == 0 {
			return fmt.Errorf("no call of the client with %s got through", n.name)
		}

		const created = http.StatusCreated
		usual := alone.PercentileMs(created, 99)
		e.table.AtMost(fmt.Sprintf("p99 against %s ms alone, %s, beside %s", report.Format(usual), setup, n.name),
			maxSlowdown, beside.PercentileMs(created, 99)/usual)
		return errors.Join(alone.Expect(created), beside.Expect(created))
	})
}

// sending repeats one body, to leave the cores to the service. It waits for no PDF, and so keeps its backlog full.
func (n neighbour) sending(ctx context.Context, caller *rig.Caller) measure.Call {
	return func() (int, error) {
		header := caller.Header(rand.Text())
		header.Set("Prefer", "respond-async")
		header.Set("Cache-Control", "no-cache")
		status, err := caller.Stream(ctx, n.path, header, n.body())
		if status == http.StatusTooManyRequests {
			time.Sleep(200 * time.Millisecond) // far sooner than Retry-After allows
		}
		return status, err
	}
}

// trickle is a body of unknown length that comes at 10 KB a second.
type trickle struct{ body io.Reader }

func (t *trickle) Read(p []byte) (int, error) {
	time.Sleep(100 * time.Millisecond)
	return t.body.Read(p[:min(len(p), 1000)])
}
