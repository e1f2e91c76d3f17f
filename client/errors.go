package client

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"vidimus/api/wire"
)

// The errors that a program may want to tell apart, for [errors.Is]. [Error] has the details.
var (
	ErrCredentials     = errors.New("the client's id or secret is wrong, or the client is disabled")
	ErrInvalidDocument = errors.New("the document must be fixed")
	ErrConflict        = errors.New("the key is bound to another request")
	ErrRateLimited     = errors.New("the client's limit is spent")
	ErrPending         = errors.New("the evidence is still being made")
	ErrFailed          = errors.New("the evidence could not be made")
	ErrNotFound        = errors.New("no such evidence or brand")
	ErrErased          = errors.New("the evidence was erased")
	ErrRetained        = errors.New("the evidence is kept or held")
	ErrScope           = errors.New("the credential may not do this")
)

// The token route's errors (RFC 6749, section 5.2).
const (
	codeInvalidClient wire.Code = "invalid_client"
	codeInvalidScope  wire.Code = "invalid_scope"
)

var errorsByCode = map[wire.Code]error{
	codeInvalidClient:          ErrCredentials,
	wire.CodeMalformedJSON:     ErrInvalidDocument,
	wire.CodeInvalidDocument:   ErrInvalidDocument,
	wire.CodeTooLarge:          ErrInvalidDocument,
	wire.CodeBatchExceedsLimit: ErrInvalidDocument,
	wire.CodeDoesNotFit:        ErrInvalidDocument,
	wire.CodeConflict:          ErrConflict,
	wire.CodeRateLimited:       ErrRateLimited,
	wire.CodeInProgress:        ErrPending,
	wire.CodeOutcomeUnknown:    ErrPending,
	wire.CodeEvidenceFailed:    ErrFailed,
	wire.CodeNotFound:          ErrNotFound,
	wire.CodeErased:            ErrErased,
	wire.CodeRetained:          ErrRetained,
	wire.CodeInsufficientScope: ErrScope,
	codeInvalidScope:           ErrScope,
}

// Error is an answer other than success. Its Code is empty when it came from a proxy and not from the service.
type Error struct {
	wire.Problem
	RetryAfter time.Duration
	RequestID  string // what the operator needs to find the call in the logs
}

func newError(response *http.Response, body []byte) *Error {
	e := &Error{RetryAfter: retryAfter(response.Header), RequestID: response.Header.Get(wire.HeaderRequestID)}
	if json.Unmarshal(body, &e.Problem) != nil || e.Code == "" {
		e.Problem = wire.Problem{Detail: http.StatusText(response.StatusCode)}
		var tokenErr wire.TokenError
		if json.Unmarshal(body, &tokenErr) == nil && tokenErr.Description != "" {
			e.Code, e.Detail = wire.Code(tokenErr.Error), tokenErr.Description
		}
	}
	if location := response.Header.Get("Location"); e.Code == "" && location != "" {
		e.Detail += ": the service's URL may be that of " + location
	}
	e.Status = response.StatusCode
	return e
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s: %s", strings.TrimSpace(fmt.Sprint(e.Status, " ", e.Code)), e.Detail)
	for _, field := range e.Errors {
		text += fmt.Sprintf(" [%q %s]", field.Pointer, field.Detail)
	}
	return text
}

// Is matches the Err variables of this package.
func (e *Error) Is(target error) bool { return errorsByCode[e.Code] == target }

// UnsettledError says that an evidence call ended without its result, but may have been accepted. If so, the service
// finishes and charges it. Send the same document [WithKey] Key to learn the outcome; a new key would be charged again.
type UnsettledError struct {
	Key string
	IDs []string // of the evidence, if the service has named them
	Err error    // what ended the call
}

func (e *UnsettledError) Error() string {
	return fmt.Sprintf("%v (the call may have been accepted: send it again with the key %q)", e.Err, e.Key)
}

func (e *UnsettledError) Unwrap() error { return e.Err }
