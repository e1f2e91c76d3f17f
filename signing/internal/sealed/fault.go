package sealed

import "fmt"

// Code names a kind of fault. The names appear in `vidimus verify --json`.
type Code string

// Faults that leave nothing to rely on.
const (
	NotPDF       Code = "not_pdf"
	Damaged      Code = "damaged"
	Unsigned     Code = "unsigned"
	BadSignature Code = "bad_signature"
	Altered      Code = "altered"
)

// Faults of what was added around a seal that holds.
const (
	Appended          Code = "appended"
	Updated           Code = "updated"
	Reduced           Code = "reduced"
	Countersigned     Code = "countersigned"
	BadTimestamp      Code = "bad_timestamp"
	BadValidationData Code = "bad_validation_data"
)

// Fault is a reason not to accept a file.
type Fault struct {
	Code   Code   `json:"code"`
	Detail string `json:"detail"`
}

func (f *Fault) Error() string { return f.Detail }

// Faultf makes a Fault.
func Faultf(code Code, format string, args ...any) *Fault {
	return &Fault{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func damaged(err error) *Fault { return Faultf(Damaged, "the file is damaged: %v", err) }
