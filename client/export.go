package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"vidimus/api/wire"
)

// Export streams a ZIP archive to w: the evidence that was completed from since to before until, its ledger, and the
// service's sealed statement. A zero time sets no bound.
//
// It returns an error unless the archive is whole. It sends the request again only while it has written nothing; after
// an error, throw away what was written. An export may take any time, so long as it never stalls for Config.Timeout.
func (c *Client) Export(ctx context.Context, w io.Writer, since, until time.Time) error {
	download := &call{method: http.MethodGet, path: wire.PathExport + "?" + periodQuery(since, until).Encode()}
	retrying, cancel := c.withDeadline(ctx)
	defer cancel()
	for attempts := 1; ; attempts++ {
		archive := &exportWriter{to: w, patience: c.config.Timeout}
		err := c.attemptExport(ctx, download, archive)
		if err == nil {
			return nil
		}
		if archive.tail != nil {
			return fmt.Errorf("vidimus: the export is not whole: %w", err)
		}
		if err = awaitRetry(retrying, err, attempts, c.config.MaxAttempts); err != nil {
			return fmt.Errorf("vidimus: %w", err)
		}
	}
}

func (c *Client) attemptExport(ctx context.Context, download *call, archive *exportWriter) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	archive.stalled = time.AfterFunc(archive.patience, func() { cancel(fmt.Errorf("the export stalled: %w", context.DeadlineExceeded)) })
	defer archive.stalled.Stop()

	request, token, err := c.authorize(ctx, download)
	if err != nil {
		return err
	}
	unhurried := c.http
	unhurried.Timeout = 0
	response, err := unhurried.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body) // the status is enough
		refusal := newError(response, body)
		if refusal.Code == wire.CodeInvalidToken {
			c.token.forget(token)
		}
		return refusal
	}
	if _, err := io.Copy(archive, response.Body); err != nil {
		return err
	}
	return archive.checkEnd()
}

// exportWriter notes that an export moves, and how it ends.
type exportWriter struct {
	to       io.Writer
	patience time.Duration
	stalled  *time.Timer
	tail     []byte
}

func (w *exportWriter) Write(p []byte) (int, error) {
	const tailBytes = 256 // hold the directory's last entry and the records after it
	w.stalled.Reset(w.patience)
	w.tail = append(w.tail, p[max(0, len(p)-tailBytes):]...)
	w.tail = w.tail[max(0, len(w.tail)-tailBytes):]
	return w.to.Write(p)
}

// checkEnd is needed because a proxy may pass on a body that was cut as if it had ended.
func (w *exportWriter) checkEnd() error {
	const lastFile, endSignature, endBytes = "statement.pdf", "PK\x05\x06", 22
	if !bytes.HasPrefix(w.tail[max(0, len(w.tail)-endBytes):], []byte(endSignature)) || !bytes.Contains(w.tail, []byte(lastFile)) {
		return errors.New("the answer ends before the archive's directory")
	}
	return nil
}
