package client

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"vidimus/api/wire"
	"vidimus/internal/backoff"
)

// Get returns the result of one piece of evidence as it stands.
func (c *Client) Get(ctx context.Context, id string) (Result, error) {
	var result Result
	err := c.doWithID(ctx, id, &call{method: http.MethodGet, read: readJSON(&result)})
	return result, err
}

// Wait polls until the evidence is no longer pending. If it has failed, the error is [ErrFailed].
func (c *Client) Wait(ctx context.Context, id string) (Result, error) {
	const longestPause = 5 * time.Second
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	for polls := 1; ; polls++ {
		result, err := c.Get(ctx, id)
		if result.Failure == wire.CodeDoesNotFit {
			return result, fmt.Errorf("vidimus: %w: %s", ErrInvalidDocument, result.FailureDetail)
		}
		if result.Status == wire.Failed {
			return result, fmt.Errorf("vidimus: %w; send its document again with the same key", ErrFailed)
		}
		if err != nil || result.Status != wire.Pending {
			return result, err
		}
		if err := backoff.Sleep(ctx, min(retries.Delay(polls), longestPause)); err != nil {
			return result, fmt.Errorf("vidimus: %w: %w", ErrPending, err)
		}
	}
}

// PDF returns the sealed file, checked against its digest. If the evidence is pending, it waits.
func (c *Client) PDF(ctx context.Context, id string) ([]byte, error) {
	var pdf []byte
	err := c.doWithID(ctx, id, &call{method: http.MethodGet, path: "/pdf", read: func(header http.Header, body []byte) error {
		// The ETag is the digest. A proxy may have marked it as weak, or added a suffix.
		if !strings.Contains(header.Get("ETag"), fmt.Sprintf("%x", sha256.Sum256(body))) {
			return errors.New("the file does not have the digest in its ETag")
		}
		pdf = body
		return nil
	}})
	return pdf, err
}

// Erase removes the PDF, the facts, the reference and the tags for good. If the evidence is pending, it waits.
// If it is kept or held, the error is [ErrRetained].
func (c *Client) Erase(ctx context.Context, id string) error {
	return c.doWithID(ctx, id, &call{method: http.MethodDelete, read: readNothing})
}

// doWithID sends a call whose path is relative to one piece of evidence.
func (c *Client) doWithID(ctx context.Context, id string, call *call) error {
	return c.doWithName(ctx, wire.PathEvidence, id, call)
}

func (c *Client) doWithName(ctx context.Context, collection, name string, call *call) error {
	if strings.Trim(name, ".") == "" { // it would name another route
		return fmt.Errorf("vidimus: %w: %q", ErrNotFound, name)
	}
	call.path = collection + "/" + url.PathEscape(name) + call.path
	return c.do(ctx, call)
}

// Usage returns the client's limits, what is left of them, and what it has been charged.
func (c *Client) Usage(ctx context.Context) (Usage, error) {
	return c.UsageBetween(ctx, time.Time{}, time.Time{})
}

// UsageBetween is [Client.Usage] for the charges from one midnight in UTC up to another. A zero time sets no bound.
func (c *Client) UsageBetween(ctx context.Context, since, until time.Time) (Usage, error) {
	var usage Usage
	path := strings.TrimSuffix(wire.PathUsage+"?"+periodQuery(since, until).Encode(), "?")
	err := c.do(ctx, &call{method: http.MethodGet, path: path, read: readJSON(&usage)})
	return usage, err
}

func periodQuery(since, until time.Time) url.Values {
	query := url.Values{}
	for name, bound := range map[string]time.Time{"since": since, "until": until} {
		if !bound.IsZero() {
			query.Set(name, bound.UTC().Format(time.RFC3339Nano))
		}
	}
	return query
}
