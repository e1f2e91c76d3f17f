package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"vidimus/api/wire"
)

// An Option changes one evidence call.
type Option func(*issueOptions)

type issueOptions struct {
	key    *string // nil unless the caller gives one
	header http.Header
	files  *form
}

// WithKey gives the call your own idempotency key, of up to 191 bytes, instead of a random one. A key that comes
// from your own records, such as "order-4821/delivered", still protects the call after your program has restarted.
func WithKey(key string) Option { return func(o *issueOptions) { o.key = &key } }

// Async returns as soon as the call is accepted, with pending results. [Client.Wait] or a webhook tells the outcome.
func Async() Option { return func(o *issueOptions) { o.header.Set("Prefer", "respond-async") } }

// Fresh asks for new evidence, even if the very same document was completed within the hour.
func Fresh() Option { return func(o *issueOptions) { o.header.Set("Cache-Control", "no-cache") } }

// WithPart sends a file that a [JSON] document names as a "part". A [Document] needs none: its contents go as parts.
func WithPart(name string, content []byte) Option {
	return func(o *issueOptions) { o.files.parts = append(o.files.parts, part{name, content}) }
}

// Issue has one document sealed. The answer holds exactly one result.
//
// Unless the error is an [UnsettledError], a call that fails has added no charge.
func (c *Client) Issue(ctx context.Context, document Source, options ...Option) (Answer, error) {
	var files form
	body, err := document.encode(&files)
	if err != nil {
		return Answer{}, fmt.Errorf("vidimus: %w: %w", ErrInvalidDocument, err)
	}
	return c.issue(ctx, wire.PathEvidence, body, &files, 1, options)
}

// IssueBatch has up to 100 documents sealed, all or none, as [Client.Issue] does one. Their results are in order.
func (c *Client) IssueBatch(ctx context.Context, documents []Source, options ...Option) (Answer, error) {
	var files form
	encoded := make([][]byte, len(documents))
	for i, document := range documents {
		var err error
		if encoded[i], err = document.encode(&files); err != nil {
			return Answer{}, fmt.Errorf("vidimus: document %d: %w: %w", i, ErrInvalidDocument, err)
		}
	}
	body := fmt.Appendf(nil, `{"documents":[%s]}`, bytes.Join(encoded, []byte(",")))
	return c.issue(ctx, wire.PathBatch, body, &files, len(documents), options)
}

// maxRequestBytes is checked here too. The service hangs up on a larger upload, which can look like a lost answer.
const maxRequestBytes = 32 << 20

var keyEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// encodeCall returns the body of a call, and what its options chose.
func encodeCall(document []byte, files *form, options []Option) ([]byte, issueOptions, error) {
	chosen := issueOptions{header: http.Header{}, files: files}
	for _, option := range options {
		option(&chosen)
	}
	body, mediaType, err := files.body(document)
	if err != nil {
		return nil, chosen, fmt.Errorf("vidimus: %w: %w", ErrInvalidDocument, err)
	}
	if len(body) > maxRequestBytes {
		return nil, chosen, fmt.Errorf("vidimus: %w: its %d bytes pass the limit of 32 MiB a request", ErrInvalidDocument, len(body))
	}
	chosen.header.Set("Content-Type", mediaType)
	return body, chosen, nil
}

func (c *Client) issue(ctx context.Context, path string, document []byte, files *form, documents int, options []Option) (Answer, error) {
	body, chosen, err := encodeCall(document, files, options)
	if err != nil {
		return Answer{}, err
	}
	var key string
	if chosen.key != nil {
		if key = *chosen.key; key == "" || len(key) > wire.MaxKeyBytes || strings.ContainsFunc(key, unicode.IsControl) {
			return Answer{}, fmt.Errorf("vidimus: a key must have 1 to %d bytes and no control characters", wire.MaxKeyBytes)
		}
	}
	earlierKey, repeats := c.unsettled.take(key, body)
	key = cmp.Or(key, earlierKey, rand.Text())
	// In quotes, a key keeps the spaces at its ends.
	chosen.header.Set(wire.HeaderIdempotencyKey, `"`+keyEscapes.Replace(key)+`"`)

	var answer Answer
	sent := &call{method: http.MethodPost, path: path, header: chosen.header, body: body, mayBeAccepted: repeats}
	sent.read = func(header http.Header, body []byte) error {
		err := readJSON(&answer)(header, body)
		if err == nil && len(answer.Results) != documents {
			err = fmt.Errorf("the answer has %d results for %d documents", len(answer.Results), documents)
		}
		return err
	}
	switch err := c.do(ctx, sent); {
	case err == nil:
		return answer, nil
	case sent.mayBeAccepted:
		if chosen.key == nil || repeats {
			c.unsettled.add(key, body)
		}
		return Answer{}, &UnsettledError{Key: key, IDs: sent.ids, Err: err}
	default:
		return Answer{}, err
	}
}
