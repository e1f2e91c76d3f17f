package issuer

import (
	"errors"
	"fmt"

	"vidimus/admission"
	"vidimus/store"
)

// Refusals, beside those of package admission.
var (
	ErrNoWorker            = fmt.Errorf("%w: no worker is ready", admission.ErrUnavailable)
	ErrDatabaseUnavailable = fmt.Errorf("%w: the database does not answer or cannot write", admission.ErrUnavailable)
)

// Answers that spend one standard unit. So do store.ErrErased, a *BatchLimitError, and the errors of
// package evidence and of reading the body.
var (
	ErrConflict   = errors.New("the key is bound to another request")
	ErrInProgress = errors.New("the key's call is still running")
)

// Outcomes of a call that was, or may have been, accepted. So is a *store.TooLarge.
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

// databaseError makes a refusal of the store's failure. Nil stays nil.
func databaseError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDatabaseUnavailable, err)
}
