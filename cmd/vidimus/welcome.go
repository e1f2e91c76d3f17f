package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"vidimus/service"
	"vidimus/store"
)

const firstClientName = "first-client"

const welcomeText = `
Vidimus is ready, and has made you a first client. Keep its secret: it cannot be shown again.
To get a first PDF, paste this into another terminal:

CLIENT_ID=%s
CLIENT_SECRET=%s
TOKEN=$(curl -sS -u "$CLIENT_ID:$CLIENT_SECRET" -d grant_type=client_credentials \
  %[3]s/oauth/token | sed 's/.*"access_token":"\([^"]*\)".*/\1/')
curl -sS --fail-with-body -o first.pdf %[3]s/api/v1/evidence \
  -H "Authorization: Bearer $TOKEN" -H 'Idempotency-Key: first' -H 'Accept: application/pdf' \
  -d '{"title": "Consent record", "facts": [{"label": "Customer", "value": "c-1042"}]}'

`

// welcome gives a new installation its first client, and prints how to use it.
func welcome(ctx context.Context, front *service.Service, publicURL string) error {
	clients, err := front.Store.Clients(ctx)
	if err != nil || len(clients) > 0 {
		return err
	}
	client, secret, err := front.Store.AddClient(ctx, firstClientName, store.Settings{})
	if errors.Is(err, store.ErrNameTaken) {
		return nil // another front was first
	}
	if err != nil {
		return err
	}
	url := strings.NewReplacer("//[::]:", "//127.0.0.1:", "//0.0.0.0:", "//127.0.0.1:").Replace(front.URL)
	if strings.HasPrefix(url, "https:") && publicURL != "" {
		url = publicURL // the name that the certificate is for
	}
	_, err = fmt.Printf(welcomeText, client.ID, secret, url)
	return err
}
