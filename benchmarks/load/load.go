// Package load measures every kind of call over HTTP, and what the figures mean for an operator.
package load

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	"time"

	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
	"vidimus/signing/signingtest"
)

// AtOnce is how many calls in flight keep a site busy.
const AtOnce = 32

// Run measures the embedded service, and then a front with so many workers.
func Run(ctx context.Context, r *rig.Rig, workers []int) error {
	for _, count := range workers {
		setup := rig.Setup{Workers: count}
		if count > 0 && !rig.HasRedis() {
			fmt.Printf("Left out: %s, since redis-server is not installed.\n\n", setup)
			continue
		}
		l := loader{Rig: r, table: &report.Table{
			Name: fmt.Sprint("load-", count),
			Title: fmt.Sprintf("Load, %s: %s at the offered rate, then %s at the peak, with %d calls in flight.",
				setup, 2*r.Period, r.Period, AtOnce),
			Labels:  []string{"Call"},
			Figures: []string{"Offered/s", "Answered/s", "p50 ms", "p99 ms", "CPU ms a call", "Peak/s", "CPU ms at the peak"},
		}}
		if err := l.run(ctx, setup); err != nil {
			return fmt.Errorf("load, %s: %w", setup, err)
		}
	}
	return nil
}

// loader measures one set-up.
type loader struct {
	*rig.Rig
	table *report.Table
}

func (l loader) run(ctx context.Context, setup rig.Setup) error {
	site, err := l.Start(ctx, setup)
	if err != nil {
		return err
	}
	defer site.Close()
	s, err := Prepare(ctx, site, l.Usual)
	if err != nil {
		return err
	}
	issuing, err := l.measure(ctx, site, s.Issue)
	if err != nil {
		return err
	}
	for _, scenario := range []Scenario{s.Batch, s.Replay, s.Cached, s.Download, s.List, s.Token, s.Refused} {
		if _, err := l.measure(ctx, site, scenario); err != nil {
			return err
		}
	}
	if setup.Workers == 0 {
		err = l.withExpiredCertificate(ctx)
	} else if err = site.KillWorkers(ctx); err == nil {
		err = l.unavailable(ctx, site)
	}
	if err != nil {
		return err
	}
	l.Results.Add(l.table)
	if setup.Workers == 0 {
		return forOperator(ctx, l.Rig, site, s.Issue, issuing)
	}
	return nil
}

// measure adds a row, and returns the run at the peak.
func (l loader) measure(ctx context.Context, site *rig.Site, s Scenario) (rig.Metered, error) {
	steady, err := site.Meter(s.Status, func() *measure.Run { return measure.AtRate(ctx, s.Rate, 2*l.Period, s.Call) })
	if err != nil {
		return steady, fmt.Errorf("%s: %w", s.Name, err)
	}
	peak, err := s.Saturate(ctx, site, AtOnce, l.Period)
	if err == nil {
		l.table.Add([]string{s.Name}, s.Rate, steady.PerSecond(s.Status), steady.PercentileMs(s.Status, 50), steady.PercentileMs(s.Status, 99),
			steady.CallCPUMs, peak.PerSecond(s.Status), peak.CallCPUMs)
	}
	return peak, err
}

// Saturate makes the call as fast as the site answers.
func (s Scenario) Saturate(ctx context.Context, site *rig.Site, atOnce int, period time.Duration) (rig.Metered, error) {
	peak, err := site.Meter(s.Status, func() *measure.Run { return measure.Saturate(ctx, atOnce, period, s.Call) })
	if err != nil {
		err = fmt.Errorf("%s at the peak: %w", s.Name, err)
	}
	return peak, err
}

// withExpiredCertificate measures the 503 of an embedded service, whose workers cannot be killed apart from it.
func (l loader) withExpiredCertificate(ctx context.Context) error {
	dir, err := l.Folder()
	if err != nil {
		return err
	}
	authority := signingtest.NewAuthority()
	defer authority.Close()
	identity := authority.NewSigner(nil, func(cert *x509.Certificate) { cert.NotAfter = time.Now().Add(4 * time.Second) }).Write(dir)
	site, err := l.Start(ctx, rig.Setup{Flags: []string{"--key", identity.Key, "--cert", identity.Cert}})
	if err != nil {
		return err
	}
	defer site.Close()
	if err := site.AwaitNoCapacity(ctx); err != nil {
		return err
	}
	return l.unavailable(ctx, site)
}

func (l loader) unavailable(ctx context.Context, site *rig.Site) error {
	caller, err := site.AddCaller(ctx, rig.Unlimited)
	if err == nil {
		_, err = l.measure(ctx, site, Scenario{"503", http.StatusServiceUnavailable, 500, caller.Issuing(ctx, l.Usual)})
	}
	return err
}
