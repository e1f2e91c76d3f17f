package sealed

import "fmt"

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

func damaged(err error) *Problem { return Problemf(Damaged, "the file is damaged: %v", err) }
