// Package fetch makes the HTTP calls to timestamp servers and certificate authorities.
package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// maxIdle keeps a connection for each seal in flight. At the default of 2, nearly every timestamp would open its own.
const maxIdle = 512

// Client bounds each call in time and size. Its errors never quote a URL, which may hold credentials.
type Client struct {
	http  http.Client
	limit int64
}

// StatusError is an answer other than 200.
type StatusError struct {
	Code       int
	RetryAfter time.Duration // 0 if the server asked for no pause
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("it answered %d %s", e.Code, http.StatusText(e.Code))
}

// New returns a client that waits so long, for an answer of so many bytes at most.
func New(timeout time.Duration, limit int64) *Client {
	return &Client{limit: limit, http: http.Client{Timeout: timeout, Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: maxIdle,
		IdleConnTimeout:     time.Minute,
	}}}
}

// Get downloads a file.
func (c *Client) Get(ctx context.Context, address string) ([]byte, error) {
	return c.do(ctx, http.MethodGet, address, http.Header{}, nil)
}

// Post sends a question that is safe to send twice. A user and password in the address go as Basic credentials.
func (c *Client) Post(ctx context.Context, address, contentType string, body []byte) ([]byte, error) {
	// The empty key is not sent. It lets net/http send again when a kept connection turns out to be closed.
	return c.do(ctx, http.MethodPost, address, http.Header{"Content-Type": {contentType}, "Idempotency-Key": nil}, body)
}

func (c *Client) do(ctx context.Context, method, address string, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	request.Header = header
	response, err := c.http.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, withURL.Err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, c.limit+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, &StatusError{Code: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"))}
	case int64(len(answer)) > c.limit:
		return nil, fmt.Errorf("its answer is longer than %d bytes", c.limit)
	}
	return answer, err
}

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}
