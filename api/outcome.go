package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"vidimus/admission"
	"vidimus/api/wire"
)

// statusCallerLeft is recorded, as nginx does, for a request that was cut short by its caller and not by the service.
const statusCallerLeft = 499

// Outcome is what logs and metrics learn of a request. It has no header, query or body, and so no secret or fact.
type Outcome struct {
	RequestID         string
	Route             string // the pattern, such as /api/v1/evidence/{id}
	Method            string
	Client            string // its name, once it is known
	Status            int
	Code              wire.Code // of a problem
	Counter           string    // what ran out, on a 429
	Cause             error     // of a 5xx
	Replayed          bool
	Documents, Cached int // in the answer to an evidence call, and how many of them were cached
	Duration          time.Duration
}

func (a *api) report(x *exchange) {
	o := &x.outcome
	if o.Method = x.r.Method; o.Code == wire.CodeMethodNotAllowed || o.Route == "/" {
		o.Method = "other" // the caller may have made it up
	}
	if (o.Status > http.StatusInternalServerError || errors.Is(o.Cause, context.Canceled)) && x.r.Context().Err() != nil {
		o.Status, o.Code, o.Cause = statusCallerLeft, "", nil
	}
	if a.Observe != nil {
		a.Observe(*o)
	}
	if errors.Is(o.Cause, admission.ErrOverloaded) {
		a.overloadLog.Do(func() { a.log(x) })
	} else {
		a.log(x)
	}
}

func (a *api) log(x *exchange) {
	o := &x.outcome
	level := slog.LevelInfo
	switch {
	case o.Status == http.StatusInternalServerError:
		level = slog.LevelError
	case o.Status > http.StatusInternalServerError:
		level = slog.LevelWarn
	case o.Route == pathHealth || o.Route == pathReady:
		level = slog.LevelDebug
	}
	if !a.Log.Enabled(x.r.Context(), level) {
		return
	}
	attrs := append(make([]slog.Attr, 0, 12),
		slog.String("request_id", o.RequestID), slog.String("method", o.Method), slog.String("route", o.Route),
		slog.Int("status", o.Status), slog.Duration("took", o.Duration.Round(time.Microsecond)),
		slog.String("address", a.proxies.caller(x.r).String()))
	for _, attr := range [...]slog.Attr{slog.String("client", o.Client), slog.String("code", string(o.Code)), slog.String("counter", o.Counter)} {
		if attr.Value.String() != "" {
			attrs = append(attrs, attr)
		}
	}
	if o.Documents > 0 {
		attrs = append(attrs, slog.Int("documents", o.Documents), slog.Bool("replayed", o.Replayed))
	}
	if o.Cause != nil {
		attrs = append(attrs, slog.Any("error", o.Cause))
	}
	a.Log.LogAttrs(x.r.Context(), level, "request", attrs...)
}
