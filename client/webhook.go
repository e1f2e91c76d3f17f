package client

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"vidimus/api/wire"
)

// Webhook is the service's word that a piece of evidence is completed or has failed.
type Webhook struct {
	// ID is the same each time that this webhook is delivered, which may be more than once.
	ID string
	wire.Event
}

// ReadWebhook reads a request's body, and fails unless it was signed with secret ("whsec_…") in the last five minutes.
func ReadWebhook(r *http.Request, secret string) (Webhook, error) {
	const maxBytes = 1 << 20
	verifier, err := standardwebhooks.NewWebhook(strings.TrimSpace(secret))
	if err != nil {
		return Webhook{}, fmt.Errorf("vidimus: the webhook secret: %w", err)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBytes))
	if err == nil {
		err = verifier.Verify(body, r.Header)
	}
	webhook := Webhook{ID: r.Header.Get(standardwebhooks.HeaderWebhookID)}
	if err == nil {
		err = json.Unmarshal(body, &webhook.Event)
	}
	if err != nil {
		return Webhook{}, fmt.Errorf("vidimus: reading a webhook: %w", err)
	}
	return webhook, nil
}
