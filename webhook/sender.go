// Package webhook delivers the store's outbox as Standard Webhooks: at least once, and with retries for a day.
package webhook

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"vidimus/internal/backoff"
	"vidimus/store"
)

const (
	pollInterval = 200 * time.Millisecond
	// Each client has these slots to itself, so a slow receiver delays only its own deliveries.
	slotsPerClient = 16

	attemptTimeout = 15 * time.Second
	// If a front dies in the middle of an attempt, another repeats it after this long.
	claimTime = 2 * attemptTimeout

	retryPeriod = 24 * time.Hour
)

var retries = backoff.Policy{First: 5 * time.Second, Max: time.Hour}

// Result is how an attempt ended.
type Result string

const (
	Delivered Result = "delivered"
	Retrying  Result = "retrying"
	GivenUp   Result = "given_up"
)

// Config is what Run works with. Only Observe is optional.
type Config struct {
	Store   *store.Store
	Now     func() time.Time
	Log     *slog.Logger
	Observe func(Result)
}

type sender struct {
	Config
	http *http.Client
}

// Run delivers until ctx ends, and returns once its attempts have stopped. Any number of fronts may run it on one store.
func Run(ctx context.Context, config Config) {
	s := newSender(config)
	defer s.http.CloseIdleConnections()
	nextPoll := time.NewTimer(pollInterval)
	defer nextPoll.Stop()

	var rounds sync.WaitGroup
	defer rounds.Wait()
	var busy sync.Map // the ids of the clients with a round under way
	for {
		// While the database is unavailable there is nothing to do but ask again; the issuer logs that.
		clients, _ := s.Store.ClientsWithDeliveries(ctx, s.Now())
		for _, client := range clients {
			if _, taken := busy.LoadOrStore(client.ID, true); taken {
				continue
			}
			rounds.Go(func() {
				full := s.deliverDue(ctx, &client) == slotsPerClient
				busy.Delete(client.ID)
				if full {
					nextPoll.Reset(0) // more may be due
				}
			})
		}
		select {
		case <-nextPoll.C:
			nextPoll.Reset(pollInterval)
		case <-ctx.Done():
			return
		}
	}
}

// deliverDue is one round: it claims some of a client's deliveries, attempts them together and says how many they were.
func (s *sender) deliverDue(ctx context.Context, client *store.Client) int {
	now := s.Now()
	deliveries, err := s.Store.ClaimDeliveries(ctx, client.ID, slotsPerClient, now, now.Add(claimTime))
	if err != nil {
		return 0
	}
	var attempts sync.WaitGroup
	for _, delivery := range deliveries {
		attempts.Go(func() {
			if err := s.attempt(ctx, client, &delivery); err != nil && ctx.Err() == nil {
				s.Log.Warn("cannot record a webhook's outcome; it will be sent again", "webhook_id", delivery.ID, "error", err)
			}
		})
	}
	attempts.Wait()
	return len(deliveries)
}

func (s *sender) attempt(ctx context.Context, client *store.Client, delivery *store.Delivery) error {
	evidence, err := s.Store.Evidence(ctx, client.ID, delivery.EvidenceID)
	if err != nil {
		return err
	}
	// A failed call that has been sent again will report its own end, and the old failure would only mislead.
	outdated := delivery.Outcome == store.Failed && (evidence.Status == store.Pending || evidence.Status == store.Completed)
	if outdated || client.WebhookURL == "" {
		return s.Store.RemoveDelivery(ctx, delivery.ID)
	}

	failure := s.post(ctx, client, delivery, &evidence)
	if failure == nil {
		s.Observe(Delivered)
		return s.Store.RemoveDelivery(context.WithoutCancel(ctx), delivery.ID)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	log := s.Log.With("client", client.Name, "webhook_id", delivery.ID, "attempt", delivery.Attempts, "error", failure)
	if s.Now().Sub(delivery.CreatedAt) >= retryPeriod {
		s.Observe(GivenUp)
		log.Error("gave up a webhook after a day")
		return s.Store.RemoveDelivery(ctx, delivery.ID)
	}
	s.Observe(Retrying)
	log.Warn("a webhook was not received; will try again")
	return s.Store.PostponeDelivery(ctx, delivery.ID, s.Now().Add(retries.Delay(delivery.Attempts)))
}
