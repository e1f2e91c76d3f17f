package openapi

import (
	"encoding/hex"
	"time"

	"vidimus/api/wire"
	"vidimus/ledger"
)

const exampleID = "1kbz0q3c5tm01x7d9w2hgy4n8vr6pfje"

var exampleTime = time.Date(2027, time.January, 4, 9, 30, 0, 0, time.UTC)

func examplePending() wire.Result {
	return wire.Result{
		ID: exampleID, Reference: "parcel-7731", Status: wire.Pending,
		URL: wire.PathEvidence + "/" + exampleID + "/pdf", Warnings: []string{}, CreatedAt: exampleTime,
	}
}

func exampleResult() wire.Result {
	result := examplePending()
	result.Status, result.Size, result.Pages, result.SignedAt, result.Level = wire.Completed, 41230, 1, exampleTime, "B-B"
	result.SHA256 = "5d0c7be1a94f3e6288b1f07d4c9a2e53f6b8d10e7a3c594b2f81d6e09c7a4b35"
	digest, _ := hex.DecodeString(result.SHA256)
	result.Number, result.Chain = 1, ledger.Chain{}.Next(1, result.ID, digest, result.SignedAt).String()
	return result
}

func exampleUsage() wire.Usage {
	totals := wire.Totals{Documents: 48, Cached: 2, Charged: 48}
	return wire.Usage{
		Limits: wire.Limits{
			Standard: wire.Allowance{Limit: 600, Remaining: 551, Reset: 31},
			Evidence: wire.Allowance{Limit: 60, Remaining: 12, Reset: 31},
		},
		Price: 1, Totals: totals, Days: []wire.Day{{Date: exampleTime.Format(time.DateOnly), Totals: totals}},
	}
}

func exampleProblem(kind wire.Kind) wire.Problem {
	problem := wire.Problem{
		Type: "/problems/" + kind.Name, Title: kind.Title, Status: kind.Status, Detail: kind.Advice,
		Instance: wire.PathEvidence, Code: kind.Code,
	}
	switch kind.Code {
	case wire.CodeRateLimited:
		problem.Counter = "evidence"
	case wire.CodeInvalidDocument:
		problem.Errors = []wire.Fault{{Pointer: "/title", Detail: "is required"}}
	case wire.CodeInvalidBody:
		problem.Errors = []wire.Fault{{Pointer: "/reason", Detail: "must be text"}}
	case wire.CodeInProgress, wire.CodeOutcomeUnknown, wire.CodeEvidenceFailed:
		problem.IDs = []string{exampleID}
	}
	return problem
}
