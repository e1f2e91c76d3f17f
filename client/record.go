package client

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"time"

	"vidimus/api/wire"
)

// Link lets anyone who has its URL download one PDF.
type Link = wire.Link

// Link makes a link that lives so long: at most 90 days, or 7 days if life is 0. If the evidence is pending, it waits.
func (c *Client) Link(ctx context.Context, id string, life time.Duration) (Link, error) {
	var request wire.LinkRequest
	if life != 0 {
		request.ExpiresIn = new(life.Seconds())
	}
	var link Link
	sent, err := withJSON(http.MethodPost, "/links", request, readJSON(&link))
	if err == nil {
		err = c.doWithID(ctx, id, sent)
	}
	return link, err
}

// Hold keeps evidence from being erased in any way, until [Client.Release]. The reason may be empty.
func (c *Client) Hold(ctx context.Context, id, reason string) error {
	sent, err := withJSON(http.MethodPut, "/hold", wire.Hold{Reason: reason}, readNothing)
	if err != nil {
		return err
	}
	return c.doWithID(ctx, id, sent)
}

// Release ends a hold. Releasing what is not held is harmless.
func (c *Client) Release(ctx context.Context, id string) error {
	return c.doWithID(ctx, id, &call{method: http.MethodDelete, path: "/hold", read: readNothing})
}

func withJSON[T any](method, path string, value T, read func(http.Header, []byte) error) (*call, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("vidimus: %w", err)
	}
	return &call{method: method, path: path, header: http.Header{"Content-Type": {"application/json"}}, body: body, read: read}, nil
}

func readNothing(http.Header, []byte) error { return nil }
