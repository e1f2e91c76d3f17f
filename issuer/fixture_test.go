package issuer

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/admission"
	"vidimus/quota"
	"vidimus/store"
	"vidimus/worker"
)

// scriptedRunner stands in for the workers, so that a test decides when and how each job ends.
type scriptedRunner struct {
	capacity atomic.Int32
	runs     atomic.Int32

	mu          sync.Mutex
	certificate string
	script      func(context.Context, worker.Job) error
}

func (r *scriptedRunner) set(script func(context.Context, worker.Job) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.script = script
}

func (r *scriptedRunner) renew() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.certificate = rand.Text()
}

// hold makes jobs wait until the returned function is called.
func (r *scriptedRunner) hold() (release func()) {
	released := make(chan struct{})
	r.set(func(ctx context.Context, _ worker.Job) error {
		select {
		case <-released:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return func() { close(released) }
}

func (r *scriptedRunner) fail(err error) {
	r.set(func(context.Context, worker.Job) error { return err })
}

func (r *scriptedRunner) Run(ctx context.Context, job worker.Job) (worker.Result, error) {
	r.runs.Add(1)
	r.mu.Lock()
	script, certificate := r.script, r.certificate
	r.mu.Unlock()
	if script != nil {
		if err := script(ctx, job); err != nil {
			return worker.Result{}, err
		}
	}
	pdf := fmt.Appendf(nil, "%s %s %s", job.ID, job.Source, rand.Text())
	return worker.Result{
		PDF: pdf, SHA256: sha256.Sum256(pdf), Pages: 1, SignedAt: time.Now(), Level: "B-B", Certificate: certificate, Root: []byte("root"),
	}, nil
}

func (r *scriptedRunner) Fleet() worker.Fleet {
	r.mu.Lock()
	defer r.mu.Unlock()
	return worker.Fleet{Capacity: int(r.capacity.Load()), Seals: []worker.Seal{{Certificate: r.certificate, Level: "B-B"}}}
}

// fixture is a real store and real counters, on the fake clock of a synctest bubble.
type fixture struct {
	t        *testing.T
	store    *store.Store
	counters quota.Counters
	runner   *scriptedRunner
	client   store.Client
}

func inBubble(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		record, err := store.Open(t.Context(), t.TempDir(), "")
		require.NoError(t, err)
		f := &fixture{t: t, store: record, counters: quota.NewMemory(time.Now), runner: newRunner()}
		f.client = f.addClient("shop")
		t.Cleanup(func() {
			audit, err := record.Audit(context.Background(), func(_, _ int64) {})
			assert.NoError(t, err)
			assert.Empty(t, audit.Findings)
			assert.NoError(t, record.Close())
		})
		test(t, f)
	})
}

func newRunner() *scriptedRunner {
	runner := &scriptedRunner{}
	runner.capacity.Store(1)
	return runner
}

func (f *fixture) addClient(name string) store.Client {
	client, _, err := f.store.AddClient(f.t.Context(), name, store.Settings{Price: new(int64(3))})
	require.NoError(f.t, err)
	return client
}

// start runs a front, which stops with the test.
func (f *fixture) start(adjust ...func(*Config)) *Issuer {
	config := Config{
		Store: f.store, Runner: f.runner, Counters: f.counters, Log: slog.New(slog.DiscardHandler),
		CacheLife: DefaultCacheLife, SoleFront: true,
	}
	for _, change := range adjust {
		change(&config)
	}
	front := Start(config)
	f.t.Cleanup(func() { assert.NoError(f.t, front.Close(f.t.Context())) })
	synctest.Wait()
	return front
}

// crash stops a front without giving up its leases.
func crash(front *Issuer) {
	front.stop()
	front.running.Wait()
	<-front.backlog.Drain()
}

func (f *fixture) call(key, body string) Request {
	return Request{Client: f.client, Key: key, Body: strings.NewReader(body), Length: int64(len(body))}
}

// unread is a request whose body must not be read.
func (f *fixture) unread(key string) Request {
	request := f.call(key, plain)
	request.Body = after(func() { f.t.Error("the body was read") }, request.Body)
	return request
}

// after is a body that arrives once something has happened.
func after(happen func(), body io.Reader) io.Reader { return io.MultiReader(event(happen), body) }

type event func()

func (e event) Read([]byte) (int, error) {
	e()
	return 0, io.EOF
}

func (f *fixture) async(key, body string) Request {
	call := f.call(key, body)
	call.Async = true
	return call
}

func (f *fixture) issue(front *Issuer, call Request) Answer {
	f.t.Helper()
	answer, err := front.Issue(f.t.Context(), call)
	require.NoError(f.t, err)
	return answer
}

func (f *fixture) refuse(front *Issuer, call Request, want error) Answer {
	f.t.Helper()
	answer, err := front.Issue(f.t.Context(), call)
	require.ErrorIs(f.t, err, want)
	return answer
}

func (f *fixture) status(answer Answer) store.Status {
	synctest.Wait()
	stored, err := f.store.EvidenceByID(f.t.Context(), answer.Results[0].ID)
	require.NoError(f.t, err)
	return stored.Status
}

func (f *fixture) charged() int64 {
	synctest.Wait()
	usage, err := f.store.Usage(f.t.Context(), f.client.ID, time.Time{}, time.Time{})
	require.NoError(f.t, err)
	return usage.Total.Charged
}

// spent returns this minute's standard and evidence counts.
func (f *fixture) spent() [2]int {
	decision, err := f.counters.Peek(f.t.Context(), f.client.ID, admission.ClientDemands(f.client.Standard, f.client.Evidence, 0)...)
	require.NoError(f.t, err)
	return [2]int{f.client.Standard - decision.Standings[0].Remaining, f.client.Evidence - decision.Standings[1].Remaining}
}

const (
	plain      = `{"title": "Consent"}`
	referenced = `{"title": "Consent", "reference": "c-1"}`
)
