package client

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"vidimus/api/wire"
)

// Preview is a document as it would be drawn. It is not evidence: it has no seal, and each page says so.
type Preview struct {
	PDF      []byte
	Pages    int
	Warnings []string
}

// Preview has a document drawn, but not sealed, stored or charged. Of the options, only [WithPart] has an effect.
func (c *Client) Preview(ctx context.Context, document Source, options ...Option) (Preview, error) {
	var files form
	encoded, err := document.encode(&files)
	if err != nil {
		return Preview{}, fmt.Errorf("vidimus: %w: %w", ErrInvalidDocument, err)
	}
	body, chosen, err := encodeCall(encoded, &files, options)
	if err != nil {
		return Preview{}, err
	}
	var preview Preview
	sent := &call{method: http.MethodPost, path: wire.PathPreview, header: chosen.header, body: body}
	sent.read = func(header http.Header, body []byte) error {
		pages, err := strconv.Atoi(header.Get(wire.HeaderPages))
		preview = Preview{PDF: body, Pages: pages}
		if err = errors.Join(err, json.Unmarshal([]byte(header.Get(wire.HeaderWarnings)), &preview.Warnings)); err != nil {
			return fmt.Errorf("the answer is not the service's preview: %w", err)
		}
		return nil
	}
	if err := c.do(ctx, sent); err != nil {
		return Preview{}, err
	}
	return preview, nil
}
