package admission

import (
	"errors"
	"fmt"

	"vidimus/quota"
)

// A refusal starts nothing and spends nothing. It wraps one of these two.
var (
	// ErrClientLimit means that the client has used what is its own.
	ErrClientLimit = errors.New("the client has reached a limit")
	// ErrUnavailable means that the service lacks the capacity.
	ErrUnavailable = errors.New("the service is unavailable")
)

// The causes of a refusal.
var (
	ErrClientBacklog = fmt.Errorf("%w: its backlog is full", ErrClientLimit)

	ErrBacklogFull         = fmt.Errorf("%w: its backlog is full", ErrUnavailable)
	ErrOverloaded          = fmt.Errorf("%w: too many callers are waiting", ErrUnavailable)
	ErrBusy                = fmt.Errorf("%w: other clients hold what the call waited for", ErrUnavailable)
	ErrStopping            = fmt.Errorf("%w: it is stopping", ErrUnavailable)
	ErrCountersUnavailable = fmt.Errorf("%w: the counters do not answer", ErrUnavailable)
)

// RateLimitError means that the counter which the decision names is spent for this minute.
type RateLimitError struct{ quota.Decision }

func (e *RateLimitError) Error() string {
	return "this minute's " + string(e.Refused) + " limit is reached"
}
func (e *RateLimitError) Unwrap() error { return ErrClientLimit }

// IsRefusal reports whether err is a refusal.
func IsRefusal(err error) bool {
	return errors.Is(err, ErrClientLimit) || errors.Is(err, ErrUnavailable)
}
