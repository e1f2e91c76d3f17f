// Package wire holds the JSON bodies and header names of the HTTP API. The service, its OpenAPI description and the
// Go client all use these types, so they cannot drift apart. The doc tags become the OpenAPI descriptions.
package wire

import "time"

// Headers of an evidence call and of its answer.
const (
	HeaderIdempotencyKey = "Idempotency-Key"
	HeaderReplayed       = "Idempotent-Replayed"
	HeaderCached         = "Evidence-Cached"
	HeaderRequestID      = "X-Request-Id"
)

// Routes.
const (
	PathToken    = "/oauth/token"
	PathMetadata = "/.well-known/oauth-authorization-server"
	PathEvidence = "/api/v1/evidence"
	PathBatch    = "/api/v1/evidence/batch"
	PathUsage    = "/api/v1/usage"
)

// Limits of a request.
const (
	MaxKeyBytes     = 191
	DefaultPageSize = 100
	MaxPageSize     = 500
)

// Status is how far a piece of evidence has come.
type Status string

const (
	Pending   Status = "pending"
	Completed Status = "completed"
	Failed    Status = "failed"
	Erased    Status = "erased"
)

// Answer is the body of an evidence call's 201 or 202.
type Answer struct {
	Replayed bool     `json:"replayed" doc:"The key was known: this is the stored answer, and no money moved."`
	Charged  int64    `json:"charged" doc:"What the call cost, once. 0 while it is pending."`
	Results  []Result `json:"results" nullable:"false" doc:"One for each document, in the order sent."`
}

// Result describes one piece of evidence.
type Result struct {
	ID        string    `json:"id" doc:"The evidence id, also printed on every page."`
	Reference string    `json:"reference,omitzero" doc:"The document's reference; a number is given as it was written."`
	Status    Status    `json:"status" enum:"pending,completed,failed,erased"`
	Cached    bool      `json:"cached" doc:"The call was given evidence that an earlier call had issued."`
	URL       string    `json:"url" doc:"The path of the PDF, to be appended to the service's address."`
	SHA256    string    `json:"sha256,omitzero" pattern:"^[0-9a-f]{64}$" doc:"The digest of the PDF. It outlives erasure."`
	Size      int64     `json:"size,omitzero" doc:"The PDF's size in bytes."`
	Pages     int       `json:"pages,omitzero"`
	SignedAt  time.Time `json:"signed_at,omitzero" doc:"The time of sealing."`
	Level     string    `json:"level,omitzero" enum:"B-B,B-T,B-LT,B-LTA" doc:"The PAdES level of the seal."`
	Warnings  []string  `json:"warnings" nullable:"false" doc:"What could not be drawn as it was sent."`
	CreatedAt time.Time `json:"created_at,omitzero" doc:"When the document was accepted. Lists are ordered and filtered by it."`

	Number int64  `json:"number,omitzero" doc:"Its place in the client's ledger: 1, 2, 3… in the order of completion. It outlives erasure."`
	Chain  string `json:"chain,omitzero" pattern:"^[0-9a-f]{64}$" doc:"The SHA-256 of the previous chain, number, id, sha256 and signed_at, joined by spaces."`

	Tags       []string  `json:"tags,omitempty" nullable:"false" doc:"The document's tags, until it is erased."`
	KeepUntil  time.Time `json:"keep_until,omitzero" doc:"It cannot be erased before this time."`
	EraseAfter time.Time `json:"erase_after,omitzero" doc:"After this time the service erases it, unless it is kept or held."`
	Held       bool      `json:"held,omitzero" doc:"It is under a legal hold."`
	HoldReason string    `json:"hold_reason,omitzero" doc:"The reason that was given for the hold. Only the routes that need the scope read give it."`
	ErasedAt   time.Time `json:"erased_at,omitzero" doc:"When it was erased, unless that was before the service kept such times."`

	Failure       Code   `json:"failure,omitzero" enum:"evidence_failed,does_not_fit" doc:"Why it failed. Only after evidence_failed can the same body succeed."`
	FailureDetail string `json:"failure_detail,omitzero" doc:"With does_not_fit, the size and pages reached, and what took the room."`
}

// Page is one page of a client's evidence, newest first.
type Page struct {
	Items []Result `json:"items" nullable:"false"`
	Next  *string  `json:"next" doc:"The cursor of the next page, or null on the last."`
}

// EventType says what a webhook reports.
type EventType string

const (
	EventCompleted EventType = "evidence.completed"
	EventFailed    EventType = "evidence.failed"
)

// Event is the body of a webhook. Each document of a call has its own.
type Event struct {
	Type      EventType `json:"type" enum:"evidence.completed,evidence.failed"`
	Timestamp time.Time `json:"timestamp" doc:"When the call ended."`
	Data      Result    `json:"data"`
}
