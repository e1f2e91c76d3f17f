package client

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"vidimus/api/wire"
)

// call is one request, and what its attempts have shown.
type call struct {
	method, path string
	header       http.Header
	body         []byte
	// read takes a successful answer. If it fails, the answer counts as damaged and the call is sent again.
	read func(header http.Header, body []byte) error

	mayBeAccepted bool
	ids           []string
}

// readJSON returns a reader of answers that decodes them into value.
func readJSON[T any](value *T) func(http.Header, []byte) error {
	return func(_ http.Header, body []byte) error {
		*value = *new(T)
		if err := json.Unmarshal(body, value); err != nil {
			return fmt.Errorf("the answer is not the service's JSON: %w", err)
		}
		return nil
	}
}

// do sends a call until it succeeds, is refused for good, or has used up its attempts or its time.
func (c *Client) do(ctx context.Context, call *call) error {
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	for attempts := 1; ; attempts++ {
		err := c.attempt(ctx, call)
		if err == nil {
			return nil
		}
		if err = awaitRetry(ctx, err, attempts, c.config.MaxAttempts); err != nil {
			return fmt.Errorf("vidimus: %w", err)
		}
	}
}

func (c *Client) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, c.config.Timeout)
}

// authorize makes a call's request, and also returns the token that it carries.
func (c *Client) authorize(ctx context.Context, call *call) (*http.Request, *token, error) {
	token, err := c.bearerToken(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("getting a token: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, call.method, c.config.URL+call.path, bytes.NewReader(call.body))
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(request.Header, call.header)
	request.Header.Set("Authorization", "Bearer "+token.value)
	return request, token, nil
}

func (c *Client) attempt(ctx context.Context, call *call) error {
	request, token, err := c.authorize(ctx, call)
	if err != nil {
		return err
	}
	err = c.exchange(request, call.read)
	apiErr, refused := errors.AsType[*Error](err)
	if refused && apiErr.Code == wire.CodeInvalidToken {
		c.token.forget(token)
	}
	if refused && len(apiErr.IDs) > 0 {
		call.ids = apiErr.IDs
	}
	switch {
	case !refused || apiErr.Code == "" && apiErr.Status >= 500:
		call.mayBeAccepted = true // whatever the service answered was lost
	case errors.Is(err, ErrPending), apiErr.Code == wire.CodeInternal:
		call.mayBeAccepted = true
	case errors.Is(err, ErrFailed), errors.Is(err, ErrErased), errors.Is(err, ErrConflict), errors.Is(err, ErrInvalidDocument):
		call.mayBeAccepted = false // these hold for every attempt, the lost ones too
	}
	return err
}

// exchange sends one request and reads its whole answer.
func (c *Client) exchange(request *http.Request, read func(http.Header, []byte) error) error {
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	const trustedLength = 512 << 20
	body := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), trustedLength)+bytes.MinRead))
	if _, err := body.ReadFrom(response.Body); err != nil {
		return fmt.Errorf("reading the answer: %w", err)
	}
	if response.StatusCode/100 != 2 {
		return newError(response, body.Bytes())
	}
	return read(response.Header, body.Bytes())
}
