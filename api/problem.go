package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"vidimus/admission"
	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/evidence"
	"vidimus/internal/period"
	"vidimus/issuer"
	"vidimus/store"
)

// Retry-After where no window decides it.
const (
	pollSeconds  = 1
	pauseSeconds = 2
)

// A problemError is an error that knows its problem.
type problemError struct {
	code       wire.Code
	detail     string // instead of the code's usual advice
	counter    string
	retryAfter int
	faults     []wire.Fault
	ids        []string
	cause      error // for the log alone
}

func (r *problemError) Error() string { return string(r.code) }

func reject(code wire.Code, detail string) *problemError {
	return &problemError{code: code, detail: detail}
}

func (r *problemError) Unwrap() error { return r.cause }

func unavailable(cause error) *problemError {
	return problemFor(fmt.Errorf("%w: %w", admission.ErrUnavailable, cause))
}

// problemFor is the one place where errors become HTTP.
func problemFor(err error) *problemError {
	if known, ok := errors.AsType[*problemError](err); ok {
		return known
	}
	if erased, ok := errors.AsType[*issuer.ErasedInBatchError](err); ok {
		return reject(wire.CodeErased, fmt.Sprintf("This batch failed and was not charged, and /documents/%d has been erased since. "+
			"Leave out what was erased, and send the rest under a new key.", erased.Position))
	}
	if limit, ok := errors.AsType[*admission.RateLimitError](err); ok {
		counter, seconds := string(limit.Refused), limit.RetryAfter()
		return &problemError{code: wire.CodeRateLimited, counter: counter, retryAfter: seconds,
			detail: "This minute's " + counter + " limit has no room for the request, and nothing was spent. Wait " +
				strconv.Itoa(seconds) + " s, with jitter, then send the same request again."}
	}
	switch {
	case errors.Is(err, admission.ErrClientBacklog):
		return &problemError{code: wire.CodeRateLimited, counter: "backlog", retryAfter: pollSeconds,
			detail: "This client has as much unfinished work as it may. Let some finish, then send the same request again."}
	case errors.Is(err, admission.ErrUnavailable):
		return &problemError{code: wire.CodeUnavailable, retryAfter: pauseSeconds, cause: err}
	case errors.Is(err, issuer.ErrConflict):
		return reject(wire.CodeConflict, "")
	case errors.Is(err, issuer.ErrInProgress), errors.Is(err, store.ErrPending):
		return &problemError{code: wire.CodeInProgress, retryAfter: pollSeconds}
	case errors.Is(err, issuer.ErrFailed):
		return reject(wire.CodeEvidenceFailed, "")
	case errors.Is(err, issuer.ErrOutcomeUnknown), errors.Is(err, store.ErrInDoubt):
		return &problemError{code: wire.CodeOutcomeUnknown, cause: err}
	case errors.Is(err, store.ErrNotFound):
		return reject(wire.CodeNotFound, "")
	case errors.Is(err, store.ErrErased):
		return reject(wire.CodeErased, "")
	case errors.Is(err, store.ErrBadCursor):
		return reject(wire.CodeInvalidParameter, `The parameter "cursor" takes the "next" of an earlier page, as it was given.`)
	case errors.Is(err, admission.ErrTooLarge):
		return reject(wire.CodeTooLarge, "")
	case errors.Is(err, transfer.ErrIncomplete):
		return reject(wire.CodeIncompleteBody, "")
	}
	if bound, ok := errors.AsType[*period.Error](err); ok {
		return problemFor(badParameter(bound.Bound, bound.Why))
	}
	if syntax, ok := errors.AsType[*evidence.SyntaxError](err); ok {
		return reject(wire.CodeMalformedJSON, fmt.Sprintf("The body is not JSON: at line %d, column %d, %s. Fix it and send it again.",
			syntax.Line, syntax.Column, syntax.Detail))
	}
	if invalid, ok := errors.AsType[*evidence.InvalidError](err); ok {
		problem := reject(wire.CodeInvalidDocument, "")
		for _, fault := range invalid.Errors {
			problem.faults = append(problem.faults, wire.Fault(fault))
		}
		return problem
	}
	if batch, ok := errors.AsType[*issuer.BatchLimitError](err); ok {
		return reject(wire.CodeBatchExceedsLimit, fmt.Sprintf(
			"This client's evidence limit is %d a minute, and the call needs %d. Split it, or ask the operator for a higher limit.",
			batch.Limit, batch.Documents))
	}
	return &problemError{code: wire.CodeInternal, cause: err}
}

func doesNotFit(tooLarge *store.TooLarge, batch bool) *problemError {
	fault := wire.Fault{Detail: tooLarge.Cause}
	if batch {
		fault.Pointer = "/documents/" + strconv.Itoa(tooLarge.Position)
	}
	return &problemError{code: wire.CodeDoesNotFit, detail: doesNotFitDetail(tooLarge.Cause), faults: []wire.Fault{fault}}
}

func doesNotFitDetail(cause string) string {
	return "No PDF was made, since " + cmp.Or(cause, "another document of the batch does not fit") + ". " + wire.CodeDoesNotFit.Kind().Advice
}

// stored passes on what the store says about the request. Any other error of the store is its own, and a 503.
func stored(err error) error {
	if err != nil && problemFor(err).code == wire.CodeInternal {
		return unavailable(err)
	}
	return err
}

// problem notes an error in the headers and the outcome, and returns its body.
func (a *api) problem(x *exchange, r *problemError) *wire.Problem {
	x.outcome.Code, x.outcome.Counter, x.outcome.Cause = r.code, r.counter, r.cause
	if r.retryAfter > 0 {
		setRetryAfter(x.w.Header(), r.retryAfter)
	}
	if id := x.r.PathValue("id"); id != "" && r.code == wire.CodeInProgress {
		r.ids = []string{id}
	}
	kind := r.code.Kind()
	return &wire.Problem{
		Type: a.PublicURL + "/problems/" + kind.Name, Title: kind.Title, Status: kind.Status,
		Detail: cmp.Or(r.detail, kind.Advice), Instance: x.r.URL.EscapedPath(),
		Code: r.code, Counter: r.counter, Errors: r.faults, IDs: r.ids,
	}
}

func (a *api) writeProblem(x *exchange, r *problemError) {
	problem := a.problem(x, r)
	_ = writeJSON(x, problem.Status, wire.ProblemMediaType, problem) // text and numbers always encode
}

func setRetryAfter(header http.Header, seconds int) {
	header["Retry-After"] = []string{strconv.Itoa(seconds)}
}
