// Package metrics tells Prometheus what a front is doing.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"vidimus/api"
	"vidimus/api/wire"
	"vidimus/issuer"
	"vidimus/webhook"
)

// Metrics are one front's measurements. Its Observe methods fit the Observe field of each package's Config.
type Metrics struct {
	registry                                *prometheus.Registry
	requests, refusals, documents, webhooks *prometheus.CounterVec
	requestTime, stageTime                  *prometheus.HistogramVec
}

// New returns metrics in a registry of their own, with those of the Go runtime and of the process.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30}
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	m := &Metrics{
		registry:    registry,
		requests:    counter("vidimus_requests_total", "HTTP requests by outcome. code is a problem's, or empty.", "route", "method", "status", "code"),
		refusals:    counter("vidimus_refusals_total", "429 answers by the counter that ran out.", "counter"),
		documents:   counter("vidimus_documents_total", "Documents in 201 and 202 answers: new, cached or replayed.", "source"),
		webhooks:    counter("vidimus_webhook_attempts_total", "Webhook attempts: delivered, retrying or given_up.", "result"),
		requestTime: histogram("vidimus_request_seconds", "Time to answer a request.", "route", "method"),
		stageTime:   histogram("vidimus_stage_seconds", "Time in each stage of an evidence call.", "stage"),
	}
	// An alert on an increase misses a counter's first event, unless the counter was there at zero.
	m.webhooks.WithLabelValues(string(webhook.GivenUp))
	m.requests.WithLabelValues(wire.PathEvidence, http.MethodPost, "500", string(wire.CodeEvidenceFailed))
	m.requests.WithLabelValues(wire.PathBatch, http.MethodPost, "500", string(wire.CodeEvidenceFailed))
	return m
}

// Handler serves the metrics at /metrics.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}

// ObserveRequest counts a request. No label comes from the caller, so their number is bounded.
func (m *Metrics) ObserveRequest(o api.Outcome) {
	m.requests.WithLabelValues(o.Route, o.Method, strconv.Itoa(o.Status), string(o.Code)).Inc()
	m.requestTime.WithLabelValues(o.Route, o.Method).Observe(o.Duration.Seconds())
	switch {
	case o.Counter != "":
		m.refusals.WithLabelValues(o.Counter).Inc()
	case o.Replayed:
		m.documents.WithLabelValues("replayed").Add(float64(o.Documents))
	case o.Documents > 0:
		m.documents.WithLabelValues("new").Add(float64(o.Documents - o.Cached))
		m.documents.WithLabelValues("cached").Add(float64(o.Cached))
	}
}

// ObserveStage times one stage of an evidence call.
func (m *Metrics) ObserveStage(stage issuer.Stage, took time.Duration) {
	m.stageTime.WithLabelValues(string(stage)).Observe(took.Seconds())
}

// ObserveWebhook counts an attempt at a webhook.
func (m *Metrics) ObserveWebhook(result webhook.Result) {
	m.webhooks.WithLabelValues(string(result)).Inc()
}
