package issuer

import (
	"errors"
	"fmt"

	"vidimus/store"
)

// Refusals. They start nothing and spend nothing.
var (
	// ErrRateLimited means that the counter named in Answer.Quota is spent.
	ErrRateLimited = errors.New("the client's limit for this minute is reached")
	// ErrClientBacklog means that the client has as much unfinished work as it may.
	ErrClientBacklog = errors.New("the client's backlog is full")
	// ErrUnavailable is wrapped by every lack of capacity; those below name its cause.
	ErrUnavailable = errors.New("the service is unavailable")

	ErrBacklogFull  = fmt.Errorf("%w: its backlog is full", ErrUnavailable)
	ErrSwamped      = fmt.Errorf("%w: too many callers are waiting", ErrUnavailable)
	ErrNoWorker     = fmt.Errorf("%w: no worker is ready", ErrUnavailable)
	ErrStopping     = fmt.Errorf("%w: it is stopping", ErrUnavailable)
	ErrCountersAway = fmt.Errorf("%w: the counters do not answer", ErrUnavailable)
	ErrDatabaseAway = fmt.Errorf("%w: the database does not answer or cannot write", ErrUnavailable)
)

// Answers that spend one standard unit. So do store.ErrErased, a *BatchLimitError, and the errors of
// package evidence and of Call.ReadBody.
var (
	ErrConflict   = errors.New("the key is bound to another request")
	ErrInProgress = errors.New("the key's call is still running")
)

// Outcomes of a call that was, or may have been, accepted.
var (
	ErrFailed         = errors.New("the evidence could not be made")
	ErrOutcomeUnknown = errors.New("the call has not finished yet")
)

// BatchLimitError means that no window could ever admit the batch.
type BatchLimitError struct{ Documents, Limit int }

func (e *BatchLimitError) Error() string {
	return fmt.Sprintf("the batch has %d documents, and the client's limit is %d a minute", e.Documents, e.Limit)
}

// ErasedInBatchError means that a failed batch cannot run again, since one of its documents has been erased.
type ErasedInBatchError struct{ Position int }

func (e *ErasedInBatchError) Error() string {
	return fmt.Sprintf("document %d of the failed batch has been erased", e.Position)
}

func (e *ErasedInBatchError) Unwrap() error { return store.ErrErased }

func databaseAway(err error) error { return fmt.Errorf("%w: %w", ErrDatabaseAway, err) }

func isRefusal(err error) bool {
	return errors.Is(err, ErrRateLimited) || errors.Is(err, ErrClientBacklog) || errors.Is(err, ErrUnavailable)
}
