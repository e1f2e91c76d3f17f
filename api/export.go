package api

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"vidimus/admission"
	"vidimus/api/wire"
	"vidimus/internal/period"
	"vidimus/ledger"
	"vidimus/ledger/export"
	"vidimus/scope"
	"vidimus/store"
)

// exportLimits bound the exports that a front streams at once. Each holds its archive's directory and a few PDFs.
var exportLimits = admission.Limits{Client: 2, Total: 16}

const exportBufferBytes = 64 << 10

// exports returns the route's handler, which refuses before the first byte whatever can be known then.
func (a *api) exports() handler {
	streams := admission.NewPool(exportLimits)
	return func(x *exchange) error {
		client, err := a.authenticate(x)
		if err != nil {
			return err
		}
		fault := func(err error) error { return a.countStandard(x, client, func(*exchange) error { return err }) }
		since, until, err := exportPeriod(x)
		if err != nil {
			return fault(err)
		}
		ctx, demands := x.r.Context(), admission.ClientDemands(client.Standard, client.Evidence, 1)
		if err := cmp.Or(x.meter.Peek(ctx, a.Counters, client.ID, demands...), a.Issuer.Ready()); err != nil {
			return err
		}
		atOnce, cancel := context.WithTimeout(ctx, 0)
		defer cancel()
		stream, err := streams.Acquire(atOnce, client.ID, 1)
		if err != nil {
			return err
		}
		defer stream.Release()

		span, err := a.Store.FixSpan(ctx, client.ID, since, until, a.Now())
		if err != nil {
			return unavailable(err)
		}
		if err := checkExportSize(span); err != nil {
			return fault(err)
		}
		return a.count(x, client.ID, func(x *exchange) error { return a.streamExport(x, client, span) }, demands...)
	}
}

func exportPeriod(x *exchange) (since, until time.Time, err error) {
	if err := cmp.Or(x.requireScope(scope.Read), x.readQuery("since", "until"), x.rejectBody()); err != nil {
		return since, until, err
	}
	since, until, err = x.period()
	return since, until, cmp.Or(err, period.CheckOrder(since, until))
}

func checkExportSize(span store.Span) error {
	if entries := span.Last - span.First + 1; entries > ledger.MaxExportEntries {
		return reject(wire.CodeExportTooLarge, fmt.Sprintf("The period has %d entries. %s", entries, wire.CodeExportTooLarge.Kind().Advice))
	}
	return nil
}

func (a *api) streamExport(x *exchange, client *store.Client, span store.Span) error {
	answer := &fileWriter{x: x, status: http.StatusOK, header: http.Header{
		"Content-Type":        {wire.ExportMediaType},
		"Content-Disposition": {`attachment; filename="export-` + span.Until.Format("20060102T150405Z") + `.zip"`},
	}}
	if x.r.Method == http.MethodHead {
		answer.begin()
		return nil
	}
	ctx, body := x.r.Context(), bufio.NewWriterSize(answer, exportBufferBytes)
	err := export.Write(ctx, body, a.Store, client, span, func(statement *ledger.Statement) ([]byte, error) {
		return a.Issuer.SealStatement(ctx, client.ID, x.outcome.RequestID, statement)
	})
	if err == nil {
		err = body.Flush()
	}
	switch {
	case err == nil:
		return nil
	case answer.body == nil:
		return unavailable(err)
	}
	// With its deadline past, net/http cannot write the body's last chunk, and closes the connection.
	_ = http.NewResponseController(x.w).SetWriteDeadline(time.Unix(1, 0))
	x.outcome.Status, x.outcome.Code = http.StatusServiceUnavailable, wire.CodeUnavailable
	x.outcome.Cause = fmt.Errorf("the export was cut short: %w", err)
	return nil
}
