package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"vidimus/api/wire"
)

type token struct {
	value   string
	renewAt time.Time
}

// tokenCache lets concurrent calls share one token, and one request for the next.
type tokenCache struct {
	current atomic.Pointer[token]
	turn    chan struct{} // a lock that a context can interrupt
}

func (t *tokenCache) fresh() *token {
	if current := t.current.Load(); current != nil && time.Now().Before(current.renewAt) {
		return current
	}
	return nil
}

// forget drops a token that was refused, unless another call has replaced it already.
func (t *tokenCache) forget(refused *token) { t.current.CompareAndSwap(refused, nil) }

func (c *Client) bearerToken(ctx context.Context) (*token, error) {
	if current := c.token.fresh(); current != nil {
		return current, ctx.Err()
	}
	select {
	case c.token.turn <- struct{}{}:
		defer func() { <-c.token.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if current := c.token.fresh(); current != nil {
		return current, nil
	}

	form := url.Values{"grant_type": {"client_credentials"}}
	if c.config.Scope != "" {
		form.Set("scope", c.config.Scope)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.URL+wire.PathToken, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.SetBasicAuth(url.QueryEscape(c.config.ClientID), url.QueryEscape(c.config.ClientSecret))
	var answer wire.Token
	if err := c.exchange(request, readJSON(&answer)); err != nil {
		return nil, err
	}
	if answer.AccessToken == "" {
		return nil, errors.New("the answer holds no token")
	}
	life := time.Duration(answer.ExpiresIn) * time.Second
	next := &token{value: answer.AccessToken, renewAt: time.Now().Add(life - life/10)}
	c.token.current.Store(next)
	return next, nil
}
