package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"vidimus/issuer"
)

// Watch adds the issuer's backlog and what it knows of the workers, read at each scrape.
func (m *Metrics) Watch(source *issuer.Issuer, now func() time.Time) {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	documents := describe("vidimus_backlog_documents", "Accepted documents that are not finished, on all fronts.")
	bytes := describe("vidimus_backlog_bytes", "The size of those documents.")
	capacity := describe("vidimus_worker_capacity", "Jobs that the living workers can hold at once; 0 when none can seal.")
	tsaFailures := describe("vidimus_tsa_failures_total", "Failed requests to timestamp servers, as the workers report them.")
	daysLeft := describe("vidimus_certificate_days_left", "Days until a signing certificate in use expires.", "certificate")

	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		backlog, fleet := source.Backlog(), source.Fleet()
		out <- prometheus.MustNewConstMetric(documents, prometheus.GaugeValue, float64(backlog.Documents))
		out <- prometheus.MustNewConstMetric(bytes, prometheus.GaugeValue, float64(backlog.Bytes))
		out <- prometheus.MustNewConstMetric(capacity, prometheus.GaugeValue, float64(fleet.Capacity))
		out <- prometheus.MustNewConstMetric(tsaFailures, prometheus.CounterValue, float64(fleet.TSAFailures))

		expiries := map[string]time.Time{} // one certificate may seal at several levels
		for _, seal := range fleet.Seals {
			expiries[seal.Certificate] = seal.NotAfter
		}
		for certificate, expiry := range expiries {
			out <- prometheus.MustNewConstMetric(daysLeft, prometheus.GaugeValue, expiry.Sub(now()).Hours()/24, certificate)
		}
	}))
}
