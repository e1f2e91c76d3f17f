// Package worker turns a document into a sealed PDF: on goroutines ([Local]), or on other machines ([Remote], [Server]).
//
// A runner makes one attempt and remembers nothing. Retrying is the caller's job, and the error says whether to.
package worker

import (
	"context"
	"errors"
	"time"

	"vidimus/evidence"
	"vidimus/ledger"
	"vidimus/pdf"
	"vidimus/pdf/typeset/fonts"
)

// Any other error from a [Runner] is transient. Errors are meant for the operator, and hold none of the document.
var (
	// ErrUnfit means that the job fails the same way on every attempt.
	ErrUnfit = errors.New("the document cannot be drawn")
	// ErrCrashed means that the job panicked, or that its worker died holding it.
	ErrCrashed = errors.New("the job crashed its worker")
)

// Runner makes sealed PDFs. Implementations are safe for concurrent use.
type Runner interface {
	// Run makes one attempt at the job.
	Run(ctx context.Context, job Job) (Result, error)
	// Fleet describes the workers as last seen. It does no I/O.
	Fleet() Fleet
}

// Job is all that decides a PDF, but for the time and the signing identity.
type Job struct {
	ID        string // of the evidence
	RequestID string // for the logs
	Client    string // the operator's name for who submitted the document
	Brand     pdf.Brand
	VerifyURL string
	Offline   bool
	Preview   bool               // mark the pages as one, and seal nothing: the result has no Level and no Certificate
	Cost      time.Duration      // an estimate of the time that drawing it takes
	Source    []byte             // the document as it was sent
	Document  *evidence.Document // optional: Source, already parsed
	Statement *ledger.Statement  // in place of a document: the service's own word, which only an export asks for
}

// Result is a sealed PDF, which belongs to the caller.
type Result struct {
	PDF            []byte
	SHA256         [32]byte
	Pages          int
	SignedAt       time.Time // as printed, in the metadata and in the signature
	Level          string
	Certificate    string // hex SHA-256 of the signer's certificate
	Root           []byte // DER
	Sealer         string // the certificate's subject
	SubmittedPages string // those that came from submitted PDFs, such as "1-3, 7"
	Warnings       []string
	RenderTime     time.Duration
	SignTime       time.Duration
}

// Seal is an identity that a living worker signs with.
type Seal struct {
	Certificate string // hex SHA-256
	Level       string
	Root        []byte // DER
	NotAfter    time.Time
}

// Fleet describes the living workers. Its slices are shared: do not change them.
type Fleet struct {
	// Capacity is how many jobs in flight keep the workers busy. It is 0 when no worker is alive or none can seal.
	Capacity    int
	Seals       []Seal
	TSAFailures uint64        // never falls
	Fonts       fonts.Summary // those that one worker has beside the built-in ones
}
