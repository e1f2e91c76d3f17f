package wire

import "net/http"

// Kind is what all problems with one code have in common.
type Kind struct {
	Code   Code
	Status int
	Name   string // the end of the problem's type, after /problems/
	Title  string
	Advice string // the detail, unless there is something more exact to say
}

// Kinds lists every problem, by status.
var Kinds = []Kind{
	{CodeKeyRequired, http.StatusBadRequest, "idempotency-key-required", "Idempotency key required",
		"Send an Idempotency-Key header: a new value, such as a UUID, for each call, and the same one when you resend it."},
	{CodeKeyInvalid, http.StatusBadRequest, "idempotency-key-invalid", "Idempotency key invalid",
		"Send one Idempotency-Key of at most 191 bytes, bare or quoted."},
	{CodeMalformedJSON, http.StatusBadRequest, "malformed-json", "Malformed JSON",
		"Fix the JSON and send it again. The key is still free."},
	{CodeInvalidParameter, http.StatusBadRequest, "invalid-parameter", "Invalid parameter",
		"Fix the parameter that the detail names, and send the request again."},
	{CodeIncompleteBody, http.StatusBadRequest, "incomplete-body", "Incomplete body",
		"The upload stalled or ended early, and nothing was started. Send the same request again."},
	{CodeInvalidToken, http.StatusUnauthorized, "invalid-token", "Invalid token",
		"The token is unknown or has ended. Get a new one from " + PathToken + "."},
	{CodeInsufficientScope, http.StatusForbidden, "insufficient-scope", "Insufficient scope",
		"The token lacks the scope that this route needs. Get one with a credential that has it."},
	{CodeNotFound, http.StatusNotFound, "not-found", "Not found",
		"This client has no evidence with that id. Check the id, or list the evidence by its reference."},
	{CodeMethodNotAllowed, http.StatusMethodNotAllowed, "method-not-allowed", "Method not allowed",
		"Use a method that the Allow header lists."},
	{CodeInProgress, http.StatusConflict, "request-in-progress", "Request in progress",
		"The evidence is still being made. Wait for Retry-After, then send the same request again."},
	{CodeConflict, http.StatusConflict, "idempotency-conflict", "Idempotency conflict",
		"This key is bound to another body or route. Use a new key for a new call."},
	{CodeRetained, http.StatusConflict, "retained", "Retained",
		"Nothing was erased: the evidence is under a legal hold, or its keep_until has not passed."},
	{CodeErased, http.StatusGone, "erased", "Erased",
		"This evidence has been erased. Sending its document under a new key would store the facts again, and be charged."},
	{CodePrecondition, http.StatusPreconditionFailed, "precondition-failed", "Precondition failed",
		"The file's ETag is not the one in If-Match. Fetch the file without the condition."},
	{CodeTooLarge, http.StatusRequestEntityTooLarge, "too-large", "Request too large",
		"A request may have 32 MiB. Split the batch, or name large files by their sha256 instead of embedding them."},
	{CodeRange, http.StatusRequestedRangeNotSatisfiable, "range-not-satisfiable", "Range not satisfiable",
		"Ask for a range within the file's size, or for the whole file."},
	{CodeInvalidDocument, http.StatusUnprocessableEntity, "invalid-document", "Invalid document",
		"Fix each error listed under errors and send the request again. The key is still free."},
	{CodeInvalidBody, http.StatusUnprocessableEntity, "invalid-body", "Invalid body",
		"Nothing was changed. Fix each error listed under errors and send the request again."},
	{CodeBatchExceedsLimit, http.StatusUnprocessableEntity, "batch-exceeds-limit", "Batch exceeds limit",
		"The batch has more documents than this client's evidence limit allows in a minute. Split it."},
	{CodeDoesNotFit, http.StatusUnprocessableEntity, "does-not-fit", "Does not fit",
		"Nothing was charged, and the facts are removed. Shorten or split the document; the key takes the new body."},
	{CodeRateLimited, http.StatusTooManyRequests, "rate-limit", "Too many requests",
		"Nothing was started or spent. Wait for Retry-After, with jitter, then send the same request again."},
	{CodeEvidenceFailed, http.StatusInternalServerError, "evidence-failed", "Evidence failed",
		"The evidence could not be made, and nothing was charged. Send the same body and key to try again."},
	{CodeInternal, http.StatusInternalServerError, "internal-error", "Internal error",
		"The service met an error. Send the same request again; if it lasts, give the operator the X-Request-Id."},
	{CodeUnavailable, http.StatusServiceUnavailable, "unavailable", "Service unavailable",
		"The service cannot take this now, and started nothing. Wait for Retry-After, then send the same request again."},
	{CodeOutcomeUnknown, http.StatusGatewayTimeout, "outcome-unknown", "Outcome unknown",
		"The work may be done or still going on. Send the same request again, with the same key: it is charged only once."},
}

// Kind returns the kind of problem that has this code.
func (c Code) Kind() Kind {
	for _, kind := range Kinds {
		if kind.Code == c {
			return kind
		}
	}
	return Kind{}
}
