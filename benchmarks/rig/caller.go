package rig

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"vidimus/api/wire"
	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
)

// Unlimited is a limit that no benchmark reaches.
const Unlimited = 1_000_000_000

var (
	// Connections opened for one hiccup are soon closed, or the service's goroutines for them would pass for a leak.
	transport  = &http.Transport{MaxIdleConnsPerHost: 8192, IdleConnTimeout: 5 * time.Second, WriteBufferSize: 16 << 10}
	httpClient = &http.Client{Transport: transport, Timeout: 2 * time.Minute}
	serial     atomic.Int64
)

// Fresh returns the number of a variation that no call has sent yet.
func Fresh() int { return int(serial.Add(1)) }

// Caller is one client of a site.
type Caller struct {
	ID     string `json:"client_id"`
	Secret string `json:"client_secret"`
	Token  string `json:"-"`

	url string
}

// AddCaller creates a client that may ask for so many documents a minute.
func (s *Site) AddCaller(ctx context.Context, evidenceLimit int) (*Caller, error) {
	added, err := s.rig.Vidimus(ctx, nil, "client", "add", "shop-"+rand.Text()[:8], "--data", s.Data, "--json",
		"--standard", strconv.Itoa(Unlimited), "--evidence", strconv.Itoa(evidenceLimit))
	if err != nil {
		return nil, err
	}
	c := &Caller{url: s.URL}
	if err := json.Unmarshal(added.Output, c); err != nil {
		return nil, err
	}
	status, body, err := c.RequestToken(ctx)
	token, err := decode[wire.Token](http.StatusOK, status, body, err)
	c.Token = token.AccessToken
	return c, err
}

// RequestToken names a new origin each time, from the range set aside for benchmarks, since tokens are counted by address.
func (c *Caller) RequestToken(ctx context.Context) (status int, body []byte, err error) {
	n := Fresh()
	return send(ctx, http.MethodPost, c.url+wire.PathToken, http.Header{
		"Authorization":   {"Basic " + base64.StdEncoding.EncodeToString([]byte(c.ID+":"+c.Secret))},
		"Content-Type":    {"application/x-www-form-urlencoded"},
		"X-Forwarded-For": {fmt.Sprintf("198.18.%d.%d", byte(n>>8), byte(n))},
	}, strings.NewReader("grant_type=client_credentials"), true)
}

// Header returns what an evidence call carries.
func (c *Caller) Header(key string) http.Header {
	header := c.authorization()
	header.Set("Content-Type", "application/json")
	header.Set(wire.HeaderIdempotencyKey, key)
	return header
}

func (c *Caller) authorization() http.Header {
	return http.Header{"Authorization": {"Bearer " + c.Token}}
}

// Post reads the whole answer, and returns its status.
func (c *Caller) Post(ctx context.Context, path string, header http.Header, body []byte) (int, error) {
	return c.Stream(ctx, path, header, bytes.NewReader(body))
}

// Stream is Post for a body that is read as it is sent.
func (c *Caller) Stream(ctx context.Context, path string, header http.Header, body io.Reader) (int, error) {
	status, _, err := send(ctx, http.MethodPost, c.url+path, header, body, false)
	return status, err
}

// Get reads the whole answer, and returns its status.
func (c *Caller) Get(ctx context.Context, path string) (int, error) {
	status, _, err := send(ctx, http.MethodGet, c.url+path, c.authorization(), nil, false)
	return status, err
}

// Erase erases evidence, and returns the status.
func (c *Caller) Erase(ctx context.Context, id string) (int, error) {
	status, _, err := send(ctx, http.MethodDelete, c.url+wire.PathEvidence+"/"+id, c.authorization(), nil, false)
	return status, err
}

// Issuing returns a call that sends a new variation under a new key.
func (c *Caller) Issuing(ctx context.Context, document *documents.Varier) measure.Call {
	return func() (int, error) {
		return c.Post(ctx, wire.PathEvidence, c.Header(rand.Text()), document.Variation(Fresh()))
	}
}

// Issue makes an evidence call that must succeed.
func (c *Caller) Issue(ctx context.Context, key string, document []byte) (wire.Answer, error) {
	status, body, err := send(ctx, http.MethodPost, c.url+wire.PathEvidence, c.Header(key), bytes.NewReader(document), true)
	return decode[wire.Answer](http.StatusCreated, status, body, err)
}

// StatusError is an answer with another status than the call needs.
type StatusError struct {
	Status int
	Body   []byte
}

func (e StatusError) Error() string {
	return fmt.Sprintf("answered with %d: %s", e.Status, bytes.TrimSpace(e.Body))
}

func decode[T wire.Token | wire.Answer](expected, status int, body []byte, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	if status != expected {
		return value, StatusError{status, body}
	}
	return value, json.Unmarshal(body, &value)
}

func send(ctx context.Context, method, url string, header http.Header, body io.Reader, keep bool) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return 0, nil, err
	}
	if header != nil {
		request.Header = header
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if keep {
		answer, err = io.ReadAll(response.Body)
	} else {
		_, err = io.Copy(io.Discard, response.Body)
	}
	return response.StatusCode, answer, err
}
