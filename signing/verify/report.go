package verify

import (
	"crypto/x509"
	"time"

	"vidimus/signing"
	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/sealed"
)

// Problem is a reason not to accept a file: a code for programs, and a sentence for people.
type Problem = sealed.Problem

// The problems that package sealed does not find. docs/verifying.md lists them all.
const (
	unreadable       sealed.Code = "unreadable"
	untrusted        sealed.Code = "untrusted"
	expired          sealed.Code = "expired"
	unfitCertificate sealed.Code = "unfit_certificate"
	revoked          sealed.Code = "revoked"
)

// Report is all that a file shows of its seal.
type Report struct {
	Valid    bool       `json:"valid"`   // intact, whole and trusted
	Intact   bool       `json:"intact"`  // what was sealed is unchanged
	Whole    bool       `json:"whole"`   // nothing was added since but sound validation data and timestamps
	Trusted  bool       `json:"trusted"` // the signer's certificate is
	Problems []*Problem `json:"problems"`

	// The rest is given only for an intact file.
	Signer     *Party        `json:"signer,omitzero"`
	Level      signing.Level `json:"level,omitzero"` // empty for a signature that is not PAdES
	SealedAt   time.Time     `json:"sealed_at,omitzero"`
	Clock      Clock         `json:"clock,omitzero"`
	Timestamps []Timestamp   `json:"timestamps,omitzero"`
	Revocation *Revocation   `json:"revocation,omitzero"`
	Provenance

	document *sealed.Document
}

// Unreadable is the report on a file that could not be read at all.
func Unreadable(err error) Report {
	return Report{Problems: []*Problem{sealed.Problemf(unreadable, "%v", err)}}
}

// Clock says whose clock SealedAt was read from.
type Clock string

const (
	SignerClock    Clock = "signer"
	TimestampClock Clock = "timestamp"
)

// Party is the holder of a certificate.
type Party struct {
	Name        string    `json:"name"`
	Subject     string    `json:"subject"`
	Issuer      string    `json:"issuer"`
	Certificate string    `json:"certificate"` // its SHA-256
	NotAfter    time.Time `json:"not_after"`
	Root        string    `json:"root,omitzero"` // the trusted certificate that its chain ends in
}

func partyOf(cert *x509.Certificate) *Party {
	return &Party{
		Name: chain.Name(cert), Subject: cert.Subject.String(), Issuer: cert.Issuer.String(),
		Certificate: chain.Fingerprint(cert), NotAfter: cert.NotAfter,
	}
}

// Timestamp is an authority's statement that the seal existed at a time.
type Timestamp struct {
	Time      time.Time `json:"time"`
	Authority *Party    `json:"authority"`
	Trusted   bool      `json:"trusted"`
	Doubt     string    `json:"doubt,omitzero"` // why it is not trusted
}

// Revocation is what the file's own validation data says of the signer's chain.
type Revocation struct {
	Status Status    `json:"status"`
	At     time.Time `json:"at,omitzero"` // when it was revoked, or last said to be good
}

// Status sums up a chain's revocation.
type Status string

const (
	Good         Status = "good"
	Revoked      Status = "revoked"
	RevokedLater Status = "revoked_later" // after a trusted timestamp, so the seal stands
	Unknown      Status = "unknown"       // the file holds no data for the time in question
	Unpublished  Status = "unpublished"   // the certificates name no source of such data
)
