package behaviour

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/ledger"
	"vidimus/ledger/export"
	"vidimus/service"
	"vidimus/signing/identity"
	"vidimus/signing/verify"
	"vidimus/store"
	"vidimus/worker"
)

func TestExports(t *testing.T) {
	everywhere(t, nil, anExportHoldsItsPeriod, anExportThatFailsIsCutOrRefused)
}

func TestExportRefusals(t *testing.T) {
	in(t, []setup{embedded}, nil, anExportIsRefusedBeforeItBegins, exportsAtOnceAreBounded)
}

// exported verifies an export as an auditor would.
func (c *caller) exported(query string) *export.Report {
	c.t.Helper()
	archive := c.get(wire.PathExport + query).is(http.StatusOK).body
	roots, err := identity.ReadCertificates(c.w.config.DataDir + "/ca.pem")
	require.NoError(c.t, err)
	files, err := export.InArchive(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(c.t, err)
	report := export.Verify(c.t.Context(), files, export.Options{Verifier: verify.New(roots, nil), Now: time.Now(), SubmittedBy: c.Name})
	require.True(c.t, report.Valid, report.Words(query))
	return report
}

func anExportHoldsItsPeriod(t testing.TB, w *world) {
	c := w.client(t)
	first := c.issued(referenced("a"))
	w.pass(t, time.Second)
	boundary := w.now().UTC().Format(time.RFC3339)
	erased, last := c.issued(plain), c.issued(plain)
	c.issued(referenced("a")) // from the cache
	c.erase(erased.ID).is(http.StatusNoContent)
	w.client(t).issued(plain)

	var report *export.Report
	c.spends(cost{standard: 1, evidence: 1}, func() { report = c.exported("?since=" + boundary + "&until=2999-01-01") })
	stated := report.Statement.Statement
	assert.Equal(t, export.Totals{Entries: 2, Valid: 1, Erased: 1}, report.Totals)
	assert.Equal(t, []string{first.Chain, last.Chain}, []string{stated.Before.String(), stated.After.String()})
	assert.Equal(t, []export.Erased{{Number: 2, ID: erased.ID, Erasure: ledger.Erasure{Erased: true, At: w.now().UTC()}}}, report.Erased)
	assert.WithinDuration(t, w.now(), stated.Until, time.Millisecond, "it claims nothing about the future")

	assert.EqualValues(t, 1, c.exported("?until="+boundary).Totals.Entries)
	for _, empty := range []string{"?until=2001-01-01", "?since=2999-01-01", "?since=0000-01-01T00:00:00%2B01:00&until=0000-06-01"} {
		assert.Zero(t, c.exported(empty).Totals.Entries)
	}
	assert.EqualValues(t, 4, c.issued(plain).Number, "a statement has no number")
	assert.Len(t, c.list("").Items, 4)
}

func anExportThatFailsIsCutOrRefused(t testing.TB, w *world) {
	c := w.client(t)
	c.jobs().failing.Store(true)
	c.spends(cost{}, func() { c.get(wire.PathExport).refused(503, wire.CodeUnavailable) })

	c.jobs().failing.Store(false)
	c.batch("logs", slices.Repeat([]string{plain}, 8)).created()
	c.jobs().failing.Store(true)
	response, err := w.http.Do(c.request(http.MethodGet, wire.PathExport, nil))
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	archive, err := io.ReadAll(response.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	_, err = export.InArchive(bytes.NewReader(archive), int64(len(archive)))
	assert.ErrorContains(t, err, "cut short")
	assert.Contains(t, w.log.String(), "the export was cut short: sealing the statement")
}

func anExportIsRefusedBeforeItBegins(t testing.TB, w *world) {
	c := w.client(t)
	w.visitor(t).get(wire.PathExport).refused(401, wire.CodeInvalidToken)
	for _, query := range []string{"?since=yesterday", "?since=2027-02-01&until=2027-01-01", "?reference=a"} {
		c.spends(cost{standard: 1}, func() { c.get(wire.PathExport+query).refused(400, wire.CodeInvalidParameter) })
	}
	c.do(http.MethodHead, wire.PathExport, nil).is(http.StatusOK)
	w.jobs.noWorker.Store(true)
	c.spends(cost{}, func() { c.get(wire.PathExport).refused(503, wire.CodeUnavailable) })
	w.jobs.noWorker.Store(false)

	c.set(store.Settings{Evidence: new(1)})
	c.spends(cost{}, func() { c.get(wire.PathExport).limited("evidence") })
	c.token = decode[wire.Token](c.requestToken(c.credentials() + "&scope=issue").is(http.StatusOK)).AccessToken
	c.get(wire.PathExport).refused(403, wire.CodeInsufficientScope)
	assert.Zero(t, c.jobs().started.Load())
}

func exportsAtOnceAreBounded(t testing.TB, w *world) {
	replies := make(chan *reply)
	var releases []func()
	for n := range 8 {
		c := w.client(t)
		releases = append(releases, c.hold())
		for range 2 {
			go func() { replies <- c.get(wire.PathExport) }()
		}
		await(t, func() bool { return c.jobs().started.Load() == 2 })
		if n == 0 {
			c.spends(cost{}, func() { c.get(wire.PathExport).limited("backlog") })
		}
	}
	late := w.client(t)
	late.get(wire.PathExport).refused(503, wire.CodeUnavailable)
	late.issued(plain)
	for _, release := range releases {
		release()
	}
	for range 16 {
		(<-replies).is(http.StatusOK)
	}
	late.exported("")
}

// mixedFleet gives the first statements to workers that do not know them.
type mixedFleet struct {
	worker.Runner
	attempts *atomic.Int32
}

func (f mixedFleet) Run(ctx context.Context, job worker.Job) (worker.Result, error) {
	switch f.attempts.Add(1) {
	case 1:
		job.Statement = nil
	case 2:
		job.Statement, job.Source = nil, []byte(plain)
	}
	return f.Runner.Run(ctx, job)
}

func TestAnOlderWorkerCannotGiveSomethingElseAsTheStatement(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int32
	w := newWorld(t, embedded, func(config *service.Config) { config.Runner = mixedFleet{config.Runner, &attempts} })
	w.client(t).exported("")
	assert.EqualValues(t, 3, attempts.Load())
}
