package wire

// ProblemMediaType is the Content-Type of every error but the token route's own.
const ProblemMediaType = "application/problem+json"

// Code names a problem for programs.
type Code string

const (
	CodeKeyRequired       Code = "idempotency_key_required"
	CodeKeyInvalid        Code = "idempotency_key_invalid"
	CodeMalformedJSON     Code = "malformed_json"
	CodeInvalidParameter  Code = "invalid_parameter"
	CodeIncompleteBody    Code = "incomplete_body"
	CodeInvalidToken      Code = "invalid_token"
	CodeInsufficientScope Code = "insufficient_scope"
	CodeNotFound          Code = "not_found"
	CodeMethodNotAllowed  Code = "method_not_allowed"
	CodeInProgress        Code = "request_in_progress"
	CodeConflict          Code = "idempotency_conflict"
	CodeRetained          Code = "retained"
	CodeErased            Code = "erased"
	CodePrecondition      Code = "precondition_failed"
	CodeTooLarge          Code = "too_large"
	CodeRange             Code = "range_not_satisfiable"
	CodeInvalidDocument   Code = "invalid_document"
	CodeInvalidBody       Code = "invalid_body"
	CodeBatchExceedsLimit Code = "batch_exceeds_limit"
	CodeDoesNotFit        Code = "does_not_fit"
	CodeExportTooLarge    Code = "export_too_large"
	CodeRateLimited       Code = "realtime_rate_limited"
	CodeEvidenceFailed    Code = "evidence_failed"
	CodeInternal          Code = "internal_error"
	CodeUnavailable       Code = "realtime_route_unavailable"
	CodeOutcomeUnknown    Code = "outcome_unknown"
)

// Problem is the body of an error (RFC 9457).
type Problem struct {
	Type     string   `json:"type" format:"uri-reference" doc:"A page that explains this kind of problem."`
	Title    string   `json:"title"`
	Status   int      `json:"status"`
	Detail   string   `json:"detail" doc:"What to do next."`
	Instance string   `json:"instance" format:"uri-reference" doc:"The path that was called."`
	Code     Code     `json:"code"`
	Counter  string   `json:"counter,omitzero" enum:"standard,evidence,backlog,token,public,invalid_token" doc:"On a 429, what ran out."`
	Errors   []Fault  `json:"errors,omitempty" nullable:"false" doc:"With invalid_document or invalid_body, each fault. With does_not_fit, the document that is too large."`
	IDs      []string `json:"ids,omitempty" nullable:"false" doc:"The evidence ids of a call that was accepted, in the order sent."`
}

// Fault is one reason why a document was refused.
type Fault struct {
	Pointer string `json:"pointer" format:"json-pointer" doc:"Where in the request (RFC 6901)."`
	Detail  string `json:"detail"`
}
