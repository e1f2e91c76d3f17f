package sealed

import (
	"errors"
	"fmt"
	"strings"
)

// Code names a kind of problem. The names appear in `vidimus verify --json`.
type Code string

// Problems that leave nothing to rely on.
const (
	NotPDF       Code = "not_pdf"
	Damaged      Code = "damaged"
	Unsigned     Code = "unsigned"
	BadSignature Code = "bad_signature"
	Altered      Code = "altered"
)

// Problems of what was added around a seal that holds.
const (
	Appended          Code = "appended"
	Updated           Code = "updated"
	Reduced           Code = "reduced"
	Countersigned     Code = "countersigned"
	BadTimestamp      Code = "bad_timestamp"
	BadValidationData Code = "bad_validation_data"
)

// Unsupported is the problem of a file, or of a part that was added to it, which may be sound but cannot be checked.
const Unsupported Code = "unsupported"

// Problem is a reason not to accept a file.
type Problem struct {
	Code   Code   `json:"code"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return p.Detail }

// Problemf makes a Problem.
func Problemf(code Code, format string, args ...any) *Problem {
	return &Problem{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// problemOf accuses a file of an error, unless that is only something which is not supported.
func problemOf(code Code, accusation string, err error) *Problem {
	if errors.Is(err, errors.ErrUnsupported) {
		return unsupported(err.Error())
	}
	return Problemf(code, "%s: %v", accusation, err)
}

// unsound is the problem of a signature or a timestamp whose check gave an error, if it gave one.
func unsound(code Code, what string, err error) *Problem {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errors.ErrUnsupported):
		return unsupported(fmt.Sprintf("as for %s, %v", what, err))
	}
	return Problemf(code, "%s does not hold: %v", what, err)
}

// cause is the detail without its accusation.
func (p *Problem) cause() string {
	if _, cause, found := strings.Cut(p.Detail, ": "); found {
		return cause
	}
	return p.Detail
}

func damaged(err error) *Problem { return problemOf(Damaged, "the file is damaged", err) }
