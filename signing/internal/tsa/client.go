// Package tsa gets RFC 3161 timestamps from the first of several servers that gives a good one.
package tsa

import (
	"context"
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/digitorus/timestamp"

	"vidimus/internal/backoff"
	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/fetch"
)

const (
	requestTimeout = 10 * time.Second
	maxAnswer      = 256 << 10
	// A call tries each server a few times, within retryWindow. After longer outages its caller retries.
	triesPerServer = 3
	retryWindow    = 15 * time.Second
)

// Client is safe for concurrent use. What one call learns about a server, the others use.
type Client struct {
	send     post
	servers  []*server
	policy   asn1.ObjectIdentifier
	mu       sync.Mutex // guards the servers' state
	failures atomic.Uint64
	largest  atomic.Int64
}

// New returns a client for these URLs, in order of preference. With a policy, an OID as text, it takes no other tokens.
func New(addresses []string, policy string) (*Client, error) {
	c := &Client{send: fetch.New(requestTimeout, maxAnswer).Post}
	if policy != "" {
		var ok bool
		if c.policy, ok = parseOID(policy); !ok {
			return nil, fmt.Errorf("--tsa-policy is %q, but must be an OID like 0.4.0.2023.1.1", policy)
		}
	}
	for i, address := range addresses {
		parsed, err := url.Parse(address)
		// An @ after the host is a password cut short by / ? or #. Its first part would be called and logged as the host.
		if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" ||
			strings.Contains(parsed.RequestURI()+parsed.Fragment, "@") {
			return nil, fmt.Errorf("timestamp server %d is not a URL like https://user:password@tsa.example.com/; "+
				"write any of / ? # %% , in a password as %%2F %%3F %%23 %%25 %%2C, and any @ after the host as %%40", i+1)
		}
		c.servers = append(c.servers, &server{address: address, host: parsed.Host})
	}
	return c, nil
}

func parseOID(text string) (oid asn1.ObjectIdentifier, ok bool) {
	parsed, err := x509.ParseOID(strings.TrimSpace(text))
	if err != nil {
		return nil, false
	}
	content, _ := parsed.MarshalBinary() // it never fails
	der, _ := asn1.Marshal(asn1.RawValue{Tag: asn1.TagOID, Bytes: content})
	_, err = asn1.Unmarshal(der, &oid)
	return oid, err == nil
}

// Failures counts the requests that gave no good token.
func (c *Client) Failures() uint64 { return c.failures.Load() }

// Room returns the space to keep for a token: that of the largest so far, and what serial numbers and signatures vary by.
func (c *Client) Room() int {
	const guess, variation = 8 << 10, 32
	if largest := c.largest.Load(); largest > 0 {
		return int(largest) + variation
	}
	return guess
}

// Vet returns why a sound token is of no use to the caller, if it is not.
type Vet func(*cms.Token) error

// Stamp returns a checked token for a digest. A token that vet refuses counts as its server's failure; vet may be nil.
func (c *Client) Stamp(ctx context.Context, hash crypto.Hash, digest []byte, vet Vet) (*cms.Token, error) {
	deadline := time.Now().Add(retryWindow)
	tries := map[*server]int{}
	for {
		next, ready := c.choose(tries)
		// A server not yet tried gets its turn however long the others took.
		if wait := time.Until(ready); next == nil || (wait > 0 || tries[next] > 0) && time.Now().Add(max(0, wait)).After(deadline) {
			return nil, c.outage()
		} else if wait > 0 {
			if err := backoff.Sleep(ctx, wait); err != nil {
				return nil, errors.Join(err, c.outage())
			}
			continue
		}
		token, err := c.ask(ctx, next, hash, digest, vet)
		if err == nil || ctx.Err() != nil {
			return token, err
		}
		if tries[next]++; errors.As(err, &permanentError{}) {
			tries[next] = triesPerServer
		}
	}
}

// Probe asks the servers in turn for one token. It fails only if each error is permanent: a transient one must
// not keep a process from starting. Then it returns no token.
func (c *Client) Probe(ctx context.Context) (*cms.Token, error) {
	transient := false
	for _, next := range c.servers {
		token, err := c.ask(ctx, next, crypto.SHA256, cms.Sum(crypto.SHA256), nil)
		if err == nil || ctx.Err() != nil {
			return token, err
		}
		transient = transient || !errors.As(err, &permanentError{})
	}
	if transient {
		return nil, nil
	}
	return nil, c.outage()
}

func (c *Client) ask(ctx context.Context, s *server, hash crypto.Hash, digest []byte, vet Vet) (*cms.Token, error) {
	asked := time.Now()
	token, err := c.send.exchange(ctx, s.address, timestamp.Request{HashAlgorithm: hash, HashedMessage: digest, TSAPolicyOID: c.policy})
	if err == nil && vet != nil {
		if err = vet(token); err != nil {
			err = permanentError{err}
		}
	}
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.failures.Add(1)
		if s.failed(asked, err) {
			slog.Warn("a timestamp server failed", "host", s.host, "error", err)
		}
		return nil, err
	}
	s.answered(asked)
	c.largest.Store(max(c.largest.Load(), int64(len(token.Raw))))
	return token, nil
}

func (c *Client) outage() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var causes []error
	for _, s := range c.servers {
		if s.lastErr != nil {
			causes = append(causes, fmt.Errorf("%s: %w", s.host, s.lastErr))
		}
	}
	return fmt.Errorf("no timestamp server gave a timestamp: %w", errors.Join(causes...))
}
