package wire

import "net/http"

// Kind is what all problems with one code have in common.
type Kind struct {
	Code   Code
	Status int
	Name   string // the end of the problem's type, after /problems/
	Title  string
	Advice string  // the detail, unless there is something more exact to say
	Causes []Cause // for the page that the problem's type leads to
}

// Cause is one way to meet a problem, and what to do then.
type Cause struct{ Why, Remedy string }

// Kinds lists every problem, by status.
var Kinds = []Kind{
	{CodeKeyRequired, http.StatusBadRequest, "idempotency-key-required", "Idempotency key required",
		"Send an Idempotency-Key header: a new value, such as a UUID, for each call, and the same one when you resend it.",
		[]Cause{
			{"An evidence call came with no Idempotency-Key header, or an empty one.",
				"Make a key from the event that you record, such as envelope-4821-completed, and send it with every attempt."},
			{"A proxy or a gateway dropped the header.",
				"Have it pass Idempotency-Key on."},
		}},
	{CodeKeyInvalid, http.StatusBadRequest, "idempotency-key-invalid", "Idempotency key invalid",
		"Send one Idempotency-Key of at most 191 bytes, bare or quoted.",
		[]Cause{
			{"The key has over 191 bytes, or is not UTF-8.",
				"Send a digest of it, or a UUID."},
			{"The header came twice, or opens a quote that it does not close.",
				"Send it once, bare or in double quotes."},
		}},
	{CodeMalformedJSON, http.StatusBadRequest, "malformed-json", "Malformed JSON",
		"Fix the JSON and send it again. The key is still free.",
		[]Cause{
			{"The body is not JSON: a stray comma, a bare line break in a text, or quotes that a shell took away.",
				"Fix it at the line and column that the detail gives."},
			{"curl sent the file's name rather than the file.",
				"Put @ before it: --data-binary @document.json."},
		}},
	{CodeInvalidParameter, http.StatusBadRequest, "invalid-parameter", "Invalid parameter",
		"Fix the parameter that the detail names, and send the request again.",
		[]Cause{
			{"A query parameter is unknown, repeated, empty or unreadable. None is ever ignored.",
				"Fix the one that the detail names. Percent-encode its value: a + in a time is %2B."},
			{"A body came with GET or DELETE, as curl -d sends one.",
				"Put the parameters in the query, with curl -G."},
			{"A public check has no file, or one in another field.",
				`Send the files as multipart/form-data, each in a field "file".`},
		}},
	{CodeIncompleteBody, http.StatusBadRequest, "incomplete-body", "Incomplete body",
		"The upload stalled or ended early, and nothing was started. Send the same request again.",
		[]Cause{
			{"The connection broke, or the upload stalled for 10 seconds.",
				"Send the same request again."},
			{"Content-Length is more than was sent.",
				"Count bytes, not characters, or let your HTTP library count."},
		}},
	{CodeInvalidToken, http.StatusUnauthorized, "invalid-token", "Invalid token",
		"The token is unknown or has ended. Get a new one from " + PathToken + ".",
		[]Cause{
			{"The request has no token.",
				"Exchange the client id and secret for one at " + PathToken + ", and send it as Authorization: Bearer TOKEN."},
			{"The token is over an hour old.",
				"Get a new one, and send the same request again."},
			{"Its credential was rotated or revoked, or its client disabled.",
				"Ask the operator for a new secret."},
		}},
	{CodeInsufficientScope, http.StatusForbidden, "insufficient-scope", "Insufficient scope",
		"The token lacks the scope that this route needs. Get one with a credential that has it.",
		[]Cause{
			{"The credential lacks the scope that the detail names.",
				"Ask the operator for a credential that has it."},
			{"The token request narrowed the token with scope=.",
				"Get a token that includes the scope."},
		}},
	{CodeNotFound, http.StatusNotFound, "not-found", "Not found",
		"This client has nothing with that id or name. Check it, or find it in a listing.",
		[]Cause{
			{"There is no such route.",
				"Compare the path with the API reference. Behind a proxy, the service's own path comes first."},
			{"The evidence id or the brand's name in the path is wrong, or is another client's.",
				"Check it and the credential, or find it in a listing."},
			{"A download link has ended, or was not copied whole.",
				"Ask its sender for a new one."},
		}},
	{CodeMethodNotAllowed, http.StatusMethodNotAllowed, "method-not-allowed", "Method not allowed",
		"Use a method that the Allow header lists.",
		[]Cause{
			{"The route does not take this method.",
				"Use one that the Allow header lists."},
			{"A redirect, as from http to https, turned a POST into a GET.",
				"Call the final address."},
		}},
	{CodeInProgress, http.StatusConflict, "request-in-progress", "Request in progress",
		"The evidence is still being made. Wait for Retry-After, then send the same request again.",
		[]Cause{
			{"An earlier call with this key is still running.",
				"Wait for Retry-After, then send the same body and key, or poll the ids. A new key would be charged again."},
			{"The evidence is pending, so it has no PDF and cannot be erased yet.",
				"Wait for Retry-After, and ask again."},
		}},
	{CodeConflict, http.StatusConflict, "idempotency-conflict", "Idempotency conflict",
		"This key is bound to another body or route. Use a new key for a new call.",
		[]Cause{
			{"The body changed between attempts, as it does when it holds the time of sending.",
				"Build the body once, keep it, and resend that. The first one may be issued: list by its reference before you use a new key."},
			{"Two events were given one key, or a key was used on both evidence routes.",
				"Give each call a key of its own."},
		}},
	{CodeRetained, http.StatusConflict, "retained", "Retained",
		"Nothing was erased: the evidence is under a legal hold, or its keep_until has not passed.",
		[]Cause{
			{"The evidence is under a legal hold.",
				"Have the hold released, by a credential with the scope manage, and erase again."},
			{"Its keep_until has not passed.",
				"Erase it after that time, which nobody can shorten."},
		}},
	{CodeErased, http.StatusGone, "erased", "Erased",
		"This evidence has been erased. Sending its document under a new key would store the facts again, and be charged.",
		[]Cause{
			{"The evidence was erased, on request or since its erase_after had passed.",
				"Nothing brings the PDF back. Copies of it can still be checked on the public page."},
			{"The key is that of a failed batch, one of whose documents has been erased.",
				"Leave that document out, and send the rest under a new key."},
		}},
	{CodePrecondition, http.StatusPreconditionFailed, "precondition-failed", "Precondition failed",
		"The file's ETag is not the one in If-Match. Fetch the file without the condition.",
		[]Cause{
			{"If-Match names another ETag than the file's, which is its SHA-256 in quotes.",
				"Check the id, or fetch the file without the condition."},
		}},
	{CodeTooLarge, http.StatusRequestEntityTooLarge, "too-large", "Request too large",
		"A request may have 32 MiB. Split the batch, or name large files by their sha256 instead of embedding them.",
		[]Cause{
			{"An evidence call has over 32 MiB. Base64 makes a file a third larger.",
				"Send files as parts of a form, split the batch, or name large files by their sha256."},
			{"Another request is over the limit that the detail gives.",
				"Send less."},
		}},
	{CodeRange, http.StatusRequestedRangeNotSatisfiable, "range-not-satisfiable", "Range not satisfiable",
		"Ask for a range within the file's size, or for the whole file.",
		[]Cause{
			{"The Range header is malformed, or starts past the end, as when a finished download is resumed.",
				"Take the size from Content-Range, or fetch the whole file."},
		}},
	{CodeInvalidDocument, http.StatusUnprocessableEntity, "invalid-document", "Invalid document",
		"Fix each error listed under errors and send the request again. The key is still free.",
		[]Cause{
			{"A member is missing, unknown, of the wrong type or over a limit, or an image or a PDF cannot be read.",
				"Fix each entry of errors, whose pointer says where. The key is still free."},
			{"A part of the form is missing, repeated or unused.",
				"Send each part that the JSON names once, and no others."},
		}},
	{CodeInvalidBody, http.StatusUnprocessableEntity, "invalid-body", "Invalid body",
		"Nothing was changed. Fix each error listed under errors and send the request again.",
		[]Cause{
			{"A member of a link, a hold or a brand is unknown, of the wrong type or over a limit.",
				"Fix each entry of errors, whose pointer says where."},
		}},
	{CodeBatchExceedsLimit, http.StatusUnprocessableEntity, "batch-exceeds-limit", "Batch exceeds limit",
		"The batch has more documents than this client's evidence limit allows in a minute. Split it.",
		[]Cause{
			{"The batch has more documents than this client may get in a whole minute, so waiting cannot help.",
				"Split it, or ask the operator for a higher evidence limit."},
		}},
	{CodeDoesNotFit, http.StatusUnprocessableEntity, "does-not-fit", "Does not fit",
		"Nothing was charged, and the facts are removed. Shorten or split the document; the key takes the new body.",
		[]Cause{
			{"The PDF would pass the document's output.max_bytes or output.max_pages, or 256 MiB.",
				"See in errors what took the room, and shorten or split the document. The key takes the new body."},
			{"Another document of the same batch does not fit.",
				"Fix the one that errors points to, and send the batch again."},
		}},
	{CodeExportTooLarge, http.StatusUnprocessableEntity, "export-too-large", "Export too large",
		"An export may have 250,000 entries. Ask for shorter periods, with since and until.",
		[]Cause{
			{"The period has more than 250,000 entries, erased ones included.",
				"Export it in shorter periods, each beginning where the last ended. vidimus verify checks that they join."},
		}},
	{CodeRateLimited, http.StatusTooManyRequests, "rate-limit", "Too many requests",
		"Nothing was started or spent. Wait for Retry-After, with jitter, then send the same request again.",
		[]Cause{
			{"The client's standard or evidence counter is spent for this minute.",
				"Wait for Retry-After plus a random part, and send the same request again. The operator can raise the limit."},
			{"The counter is backlog: the client has as much unfinished work as it may.",
				"Let some finish, and make fewer calls at once."},
			{"The counter is token, public or invalid_token, which count by network address.",
				"Keep a token for its hour. If all callers seem to share one address, the operator must name the proxy with --trusted-proxy."},
		}},
	{CodeEvidenceFailed, http.StatusInternalServerError, "evidence-failed", "Evidence failed",
		"The evidence could not be made, and nothing was charged. Send the same body and key to try again.",
		[]Cause{
			{"Drawing or sealing kept failing, as when the key or a timestamp server is out of reach. Nothing was charged.",
				"Send the same body and key again later."},
			{"The document crashed three workers.",
				"Give the operator the evidence id."},
		}},
	{CodeInternal, http.StatusInternalServerError, "internal-error", "Internal error",
		"The service met an error. Send the same request again; if it lasts, give the operator the X-Request-Id.",
		[]Cause{
			{"The service met an error that it did not expect.",
				"Send the same request again, with the same key. If it lasts, give the operator the X-Request-Id."},
		}},
	{CodeUnavailable, http.StatusServiceUnavailable, "unavailable", "Service unavailable",
		"The service cannot take this now, and started nothing. Wait for Retry-After, then send the same request again.",
		[]Cause{
			{"The service is overloaded, or is stopping.",
				"Wait for Retry-After plus a random part, and send the same request again."},
			{"Its database, Redis or file storage is out of reach or full, or no worker can seal.",
				"Keep retrying. If it lasts, tell the operator, whose log has the cause."},
		}},
	{CodeOutcomeUnknown, http.StatusGatewayTimeout, "outcome-unknown", "Outcome unknown",
		"The work may be done or still going on. Send the same request again, with the same key: it is charged only once.",
		[]Cause{
			{"The call was not finished within 30 seconds, and its work goes on.",
				"Send the same body and key again, or poll the ids. A new key would be charged again."},
			{"The database did not confirm a write.",
				"Send the same request again, which is harmless if the first took effect."},
		}},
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
