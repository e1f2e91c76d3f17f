// Package service assembles a front from its parts, runs it, and stops it in good order.
package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"vidimus/admission"
	"vidimus/api"
	"vidimus/issuer"
	"vidimus/metrics"
	"vidimus/store"
	"vidimus/webhook"
	"vidimus/worker"
)

// On Stop, accepted work that no caller waits for gets this long. The rest is left to the next front.
const backlogDrain = 10 * time.Second

var errCountsApart = errors.New("another front is serving from this database, and each would grant a client's whole limit: " +
	"stop it first, or give every front the same --redis")

// Config describes a front. Zero values take the defaults of the packages that use them.
type Config struct {
	Listen, MetricsListen string
	TLSCert, TLSKey       string // files
	PublicURL             string
	TrustedProxies        []netip.Prefix
	AddressLimit          int

	DataDir  string
	Database string // PostgreSQL, instead of SQLite in DataDir
	Files    string // the URL of a bucket for the PDFs, instead of the database
	Redis    string
	// Runner is this process's own worker. With Redis it joins the others, and may be nil.
	Runner worker.Runner

	KeyLife, CacheLife, Wait time.Duration
	ExpiryTick               time.Duration
	Caps                     admission.Caps
	Now                      func() time.Time
	Log                      *slog.Logger
}

// Service is a running front.
type Service struct {
	URL, MetricsURL string
	Store           *store.Store

	config     Config
	givenClock func() time.Time // nil for the real one
	roots      *rootGuard
	failed     chan error
	stops      []func() error // in the order of starting
}

// Start returns once the front is listening.
func Start(ctx context.Context, config Config) (*Service, error) {
	givenClock := config.Now
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Log == nil {
		config.Log = slog.Default()
	}
	s := &Service{config: config, givenClock: givenClock, failed: make(chan error, 1)}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Service) start(ctx context.Context) error {
	config := s.config
	if err := s.openStore(ctx); err != nil {
		return err
	}
	backend, err := s.openBackend(ctx)
	if err != nil {
		return err
	}
	s.roots = newRootGuard(backend, s.Store, config.Log)
	observer := metrics.New()
	s.background(func(ctx context.Context) error {
		webhook.Run(ctx, webhook.Config{Store: s.Store, Now: config.Now, Log: config.Log, Observe: observer.ObserveWebhook})
		return nil
	})

	calls := issuer.Start(issuer.Config{
		Store: s.Store, Runner: s.roots, Counters: backend.counters,
		Log: config.Log, Now: config.Now, Observe: observer.ObserveStage,
		PublicURL: config.PublicURL, KeyLife: config.KeyLife, CacheLife: config.CacheLife, Wait: config.Wait, Caps: config.Caps,
		ExpiryTick: config.ExpiryTick, SoleFront: config.Database == "", InProcess: config.Runner != nil, Remote: config.Redis != "",
	})
	s.onStop(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), backlogDrain)
		defer cancel()
		return calls.Close(ctx)
	})
	if config.Database != "" && config.Redis == "" {
		if alone, err := calls.Alone(ctx); !alone {
			return cmp.Or(err, errCountsApart)
		}
	} else if config.Database != "" {
		s.background(func(ctx context.Context) error { return checkSameRedis(ctx, backend.remote, calls) })
	}
	if err := s.roots.start(ctx, config.Runner); err != nil {
		return err
	}
	s.background(s.roots.watch)
	if config.Runner != nil {
		awaitWorkers(ctx, s.roots)
	}
	observer.Watch(calls, config.Now)

	if config.MetricsListen != "" {
		if s.MetricsURL, err = s.listen(config.MetricsListen, observer.Handler(), nil); err != nil {
			return err
		}
	}
	secure, err := loadTLS(config.TLSCert, config.TLSKey, config.Log)
	if err != nil {
		return err
	}
	s.URL, err = s.listen(config.Listen, api.New(api.Config{
		Store: s.Store, Issuer: calls, Counters: backend.counters, Now: config.Now, Log: config.Log,
		PublicURL: config.PublicURL, TrustedProxies: config.TrustedProxies, AddressLimit: config.AddressLimit,
		Observe: observer.ObserveRequest,
	}), secure)
	return err
}

// Failed tells when a part has stopped by itself. The service should then be stopped.
func (s *Service) Failed() <-chan error { return s.failed }

// Stop takes no more requests, answers those under way, and then stops the other parts. Only the first call does anything.
func (s *Service) Stop() (err error) {
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop())
	}
	s.stops = nil
	return err
}

func (s *Service) onStop(stop func() error) { s.stops = append(s.stops, stop) }

// background runs a part until Stop ends its context.
func (s *Service) background(run func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := run(ctx); err != nil {
			select {
			case s.failed <- err:
			default:
			}
		}
	}()
	s.onStop(func() error {
		cancel()
		<-done
		return nil
	})
}
