// Package client calls a Vidimus service.
//
// A [Client] gets and renews its token, and sends each call again until it has an answer. An evidence call keeps its
// idempotency key all the while, so it is issued and charged once.
package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"vidimus/api/wire"
)

// The service's answers.
type (
	Answer = wire.Answer
	Result = wire.Result
	Usage  = wire.Usage
)

// Config says where the service is and who calls it. Only the first three fields are required.
type Config struct {
	URL                    string // such as https://evidence.example.com
	ClientID, ClientSecret string

	// Scope narrows the tokens to some of the credential's scopes, such as "issue read".
	Scope string
	// Timeout bounds a call with all its attempts and waits, unless its context has a deadline. Default: 5 minutes.
	Timeout time.Duration
	// MaxAttempts bounds how often a call is sent. Default: 20.
	MaxAttempts int
	// HTTPClient sends each attempt. The default gives up on one after 2 minutes.
	HTTPClient *http.Client
}

// Client is safe for concurrent use. Make one and share it, since it holds the token and the connections.
type Client struct {
	config    Config
	http      http.Client
	token     tokenCache
	unsettled unsettledCalls
}

// New checks the configuration. It does not call the service.
func New(config Config) (*Client, error) {
	config.URL = strings.TrimRight(strings.TrimSpace(config.URL), "/")
	config.ClientID, config.ClientSecret = strings.TrimSpace(config.ClientID), strings.TrimSpace(config.ClientSecret)
	address, err := url.Parse(config.URL)
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" ||
		address.User != nil || strings.ContainsAny(config.URL, "?#"):
		return nil, errors.New("vidimus: the URL must be like https://evidence.example.com")
	case config.ClientID == "" || config.ClientSecret == "":
		return nil, errors.New("vidimus: ClientID and ClientSecret are required; `vidimus client add` prints them")
	case config.Timeout < 0 || config.MaxAttempts < 0:
		return nil, fmt.Errorf("vidimus: Timeout (%v) and MaxAttempts (%d) cannot be negative", config.Timeout, config.MaxAttempts)
	}
	config.Timeout, config.MaxAttempts = cmp.Or(config.Timeout, 5*time.Minute), cmp.Or(config.MaxAttempts, 20)

	c := &Client{config: config, token: tokenCache{turn: make(chan struct{}, 1)}}
	if config.HTTPClient != nil {
		c.http = *config.HTTPClient
	} else {
		c.http = http.Client{Transport: newTransport(), Timeout: 2 * time.Minute}
	}
	// A redirect would turn a POST into a GET, whose 200 looks like success.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}

// newTransport keeps enough idle connections for concurrent callers; the standard one keeps two.
func newTransport() http.RoundTripper {
	standard, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	transport := standard.Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return transport
}
