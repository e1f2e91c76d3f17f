package verify

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"vidimus/signing/internal/sealed"
)

const (
	wrongSubmitter sealed.Code = "wrong_submitter"
	noTimestamp    sealed.Code = "no_timestamp"
)

// RequireSubmitter fails an intact file unless its seal says that the client of that name submitted it.
func (r *Report) RequireSubmitter(name string) {
	switch {
	case !r.Intact:
	case !r.Recorded:
		r.fail(wrongSubmitter, "its submitter is not recorded in its seal, so nothing shows that it is %q", name)
	case r.Statement != nil:
		r.fail(wrongSubmitter, "it is the service's own statement, which %q did not submit", name)
	case r.SubmittedBy == "":
		r.fail(wrongSubmitter, "it was issued offline, and not submitted by %q", name)
	case !SameName(r.SubmittedBy, name):
		r.fail(wrongSubmitter, "it was submitted by %q, not by %q", r.SubmittedBy, name)
	}
}

// RequireTimestamp fails an intact file whose time is only the signer's word.
func (r *Report) RequireTimestamp() {
	switch {
	case !r.Intact, r.Clock == TimestampClock:
	case len(r.Timestamps) == 0:
		r.fail(noTimestamp, "it has no timestamp")
	default:
		r.fail(noTimestamp, "none of its timestamps is trusted: give the authority's root with --trust-tsa")
	}
}

func (r *Report) fail(code sealed.Code, format string, args ...any) {
	r.Valid, r.Problems = false, append(r.Problems, sealed.Problemf(code, format, args...))
}

// SameName reports whether a person who typed a name meant the client's.
func SameName(client, typed string) bool {
	return client == typed || norm.NFC.String(client) == norm.NFC.String(strings.TrimSpace(typed))
}
