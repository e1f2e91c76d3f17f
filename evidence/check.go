package evidence

import (
	"context"
	"encoding/json/jsontext"
	"time"
)

// pendingCheck is a check that is too costly to make before the request is known to be within its limits.
type pendingCheck struct {
	at   jsontext.Pointer
	cost time.Duration
	run  func() error
}

// CheckCost estimates how long Check takes.
func (b *Batch) CheckCost() (cost time.Duration) {
	for _, check := range b.checks {
		cost += check.cost
	}
	return cost
}

// Check makes the costly checks: it decodes the images, and reads the PDFs that are shown, whose pages it adds to
// their documents' Cost. It fails with an *InvalidError, or when ctx ends.
func (b *Batch) Check(ctx context.Context) error {
	var errs []FieldError
	for _, check := range b.checks {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := check.run(); err != nil {
			if errs = append(errs, FieldError{Pointer: string(check.at), Detail: err.Error()}); len(errs) == MaxErrors {
				break
			}
		}
	}
	if errs != nil {
		return &InvalidError{Errors: errs}
	}
	return nil
}
