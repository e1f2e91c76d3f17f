package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"vidimus/api/wire"
	"vidimus/internal/backoff"
)

// The service gives up on evidence only after long trying, and each new attempt spends the client's limit.
const attemptsIfFailed = 3

var retries = backoff.Policy{First: 100 * time.Millisecond, Max: 30 * time.Second}

// awaitRetry waits until the next attempt is due, or returns the error that ends the call.
func awaitRetry(ctx context.Context, last error, attempts, maxAttempts int) error {
	if ctx.Err() != nil || !isTransient(last) {
		return last
	}
	if attempts >= maxAttempts || attempts >= attemptsIfFailed && errors.Is(last, ErrFailed) {
		return fmt.Errorf("gave up after attempt %d: %w", attempts, last)
	}
	wait := retries.Delay(attempts)
	if refusal, ok := errors.AsType[*Error](last); ok && refusal.RetryAfter > 0 {
		// Everyone who was refused in a minute is told the same instant, so the jitter comes on top of it.
		wait = max(wait, refusal.RetryAfter+rand.N(time.Second+refusal.RetryAfter/20))
	}
	if deadline, _ := ctx.Deadline(); time.Until(deadline) <= wait {
		return fmt.Errorf("%w before attempt %d was due: %w", context.DeadlineExceeded, attempts+1, last)
	}
	if err := backoff.Sleep(ctx, wait); err != nil {
		return fmt.Errorf("%w after attempt %d: %w", err, attempts, last)
	}
	return nil
}

// isTransient reports whether sending the same request again can help.
func isTransient(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		switch refusal.Code {
		case wire.CodeInvalidToken, wire.CodeInProgress, wire.CodeIncompleteBody:
			return true
		}
		return refusal.Status >= 500 || refusal.Status == http.StatusTooManyRequests || refusal.Status == http.StatusRequestTimeout
	}
	// Network errors are transient, except those that a wrong URL causes.
	if lookUp, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookUp.IsNotFound
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}
