package webhook

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"vidimus/api"
	"vidimus/api/wire"
	"vidimus/store"
)

// This much of an answer is read, so that its connection can be used again.
const maxAnswerBytes = 16 << 10

func newSender(config Config) *sender {
	if config.Observe == nil {
		config.Observe = func(Result) {}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = slotsPerClient
	transport.MaxResponseHeaderBytes = maxAnswerBytes
	return &sender{config, &http.Client{
		Transport: transport,
		Timeout:   attemptTimeout,
		// Only the operator chooses where the service connects to.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// post sends one delivery. Its error is fit for the log.
func (s *sender) post(ctx context.Context, client *store.Client, delivery *store.Delivery, evidence *store.Evidence) error {
	request, err := s.request(ctx, client, delivery, evidence)
	if err != nil {
		return withoutURL(err)
	}
	response, err := s.http.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes) // the status alone decides
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}

func (s *sender) request(ctx context.Context, client *store.Client, delivery *store.Delivery, evidence *store.Evidence) (*http.Request, error) {
	event := wire.Event{Type: wire.EventCompleted, Timestamp: delivery.CreatedAt.UTC(), Data: api.Describe(evidence, delivery.Cached)}
	if delivery.Outcome == store.Failed {
		event.Type = wire.EventFailed
	}
	body, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(client.WebhookSecret)
	if err != nil {
		return nil, err
	}
	now := s.Now()
	signature, err := signer.Sign(delivery.ID, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, client.WebhookURL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Vidimus")
	request.Header.Set(standardwebhooks.HeaderWebhookID, delivery.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// withoutURL drops the receiver's URL, which often holds a secret, from an error.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
