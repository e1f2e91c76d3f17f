package main

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"vidimus/api/wire"
	"vidimus/store"
)

// caller resends as the contract says, each time to a front picked at random. It is written from the contract alone.
type caller struct {
	urls    []string
	client  *http.Client
	lifted  chan struct{} // closed when limits have been raised, which ends the wait after a 429
	mu      sync.Mutex
	answers map[string]int // how often each status was seen
}

func newCaller(urls []string, timeout time.Duration) *caller {
	return &caller{
		urls:    urls,
		client:  &http.Client{Timeout: timeout, Transport: &http.Transport{MaxIdleConnsPerHost: 256}},
		lifted:  make(chan struct{}),
		answers: map[string]int{},
	}
}

// call is one key, and what became of it.
type call struct {
	account    account
	key        string
	references []string // more than one makes it a batch
	async      bool
	large      bool // its document and its PDF each pass a piece

	answer wire.Answer
	// The call was accepted between these times.
	notBefore, notAfter time.Time
}

func (c *call) request() (path string, body []byte, header http.Header) {
	var documents []string
	files := "[]"
	if c.large {
		content := make([]byte, store.PieceBytes)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		files = `[{"name": "a.bin", "content": "` + base64.StdEncoding.EncodeToString(content) + `"}]`
	}
	for _, reference := range c.references {
		documents = append(documents, fmt.Sprintf(
			`{"title": "Receipt %[1]s.", "reference": %[1]q, "facts": [{"label": "Parcel", "value": %[1]q}], "files": %s}`, reference, files))
	}
	header = http.Header{wire.HeaderIdempotencyKey: {c.key}}
	if c.async {
		header.Set("Prefer", "respond-async")
	}
	if len(documents) == 1 {
		return wire.PathEvidence, []byte(documents[0]), header
	}
	return wire.PathBatch, []byte(`{"documents": [` + strings.Join(documents, ",") + `]}`), header
}

// issue sends the call until it is answered 201.
func (c *caller) issue(ctx context.Context, call *call) (answer wire.Answer, err error) {
	path, body, header := call.request()
	content, since, err := c.insist(ctx, call.account, http.MethodPost, path, body, header)
	if err != nil {
		return answer, fmt.Errorf("key %s: %w", call.key, err)
	}
	if call.notBefore.IsZero() {
		call.notBefore, call.notAfter = since, time.Now()
	}
	return answer, json.Unmarshal(content, &answer)
}

// checkFiles downloads a call's PDFs, and compares each with its answer and with the document that was sent.
func (c *caller) checkFiles(ctx context.Context, call *call) error {
	if len(call.answer.Results) != len(call.references) {
		return fmt.Errorf("key %s has %d results", call.key, len(call.answer.Results))
	}
	for i, result := range call.answer.Results {
		file, _, err := c.insist(ctx, call.account, http.MethodGet, result.URL, nil, http.Header{})
		switch {
		case err != nil:
			return fmt.Errorf("key %s: %w", call.key, err)
		case fmt.Sprintf("%x", sha256.Sum256(file)) != result.SHA256:
			return fmt.Errorf("key %s: %s is not the file that was answered", call.key, result.URL)
		case !holds(file, "Receipt "+call.references[i]+"."):
			return fmt.Errorf("key %s: %s shows another document", call.key, result.URL)
		}
	}
	return nil
}

// holds looks for text in a PDF's streams, compressed or not.
func holds(file []byte, text string) bool {
	for stream := range bytes.SplitSeq(file, []byte("stream\n")) {
		if inflater, err := zlib.NewReader(bytes.NewReader(stream)); err == nil {
			stream, _ = io.ReadAll(inflater) // what is no stream after all holds nothing
		}
		if bytes.Contains(stream, []byte(text)) {
			return true
		}
	}
	return false
}

// insist returns the final answer's body, and the start of the first attempt that was not plainly refused.
func (c *caller) insist(ctx context.Context, a account, method, path string, body []byte, header http.Header) (
	content []byte, since time.Time, err error,
) {
	header.Set("Authorization", "Bearer "+a.token)
	for {
		start := time.Now()
		status, wait, content := c.attempt(ctx, method, path, body, header)
		if since.IsZero() && status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable {
			since = start
		}
		var wake <-chan struct{}
		switch {
		case status == http.StatusOK || status == http.StatusCreated || status == http.StatusNoContent:
			return content, since, nil
		case status == http.StatusTooManyRequests:
			wake = c.lifted
		case status == http.StatusConflict && method == http.MethodPost && bytes.Contains(content, []byte(wire.CodeInProgress)):
		case status == 0 || status == http.StatusAccepted || status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout:
		default: // a 500 may be resent too, but no outage is a reason for one
			return nil, since, fmt.Errorf("%s %s answered %d %s", method, path, status, content)
		}
		select {
		case <-time.After(wait + rand.N(200*time.Millisecond)):
		case <-wake:
		case <-ctx.Done():
			return nil, since, fmt.Errorf("%s %s is still answered %d %s", method, path, status, content)
		}
	}
}

// attempt returns the status 0 when no whole answer came.
func (c *caller) attempt(ctx context.Context, method, path string, body []byte, header http.Header) (
	status int, retryAfter time.Duration, content []byte,
) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.answers[fmt.Sprint(method, " ", status)]++
	}()
	request, err := http.NewRequestWithContext(ctx, method, c.urls[rand.IntN(len(c.urls))]+path, bytes.NewReader(body))
	if err != nil {
		panic(err)
	}
	request.Header = header
	response, err := c.client.Do(request)
	if err != nil {
		return 0, 0, []byte(err.Error())
	}
	defer response.Body.Close()
	if content, err = io.ReadAll(response.Body); err != nil {
		return 0, 0, []byte(err.Error())
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return response.StatusCode, time.Duration(seconds) * time.Second, content
}
