package api

import (
	"encoding/hex"
	"net/http"

	"vidimus/api/wire"
	"vidimus/store"
)

// Describe returns evidence as callers see it, in answers and in webhooks.
func Describe(evidence *store.Evidence, cached bool) wire.Result {
	result := wire.Result{
		ID:        evidence.ID,
		Reference: evidence.Reference,
		Status:    wire.Status(evidence.Status),
		Cached:    cached,
		URL:       pdfPath(evidence.ID),
		SHA256:    hex.EncodeToString(evidence.SHA256),
		Size:      evidence.Size,
		Pages:     evidence.Pages,
		SignedAt:  evidence.SignedAt.UTC(),
		Level:     evidence.Level,
		Warnings:  evidence.Warnings,
		CreatedAt: evidence.CreatedAt.UTC(),

		Tags: evidence.Tags, KeepUntil: evidence.KeepUntil, EraseAfter: evidence.EraseAfter,
		Held: evidence.Held(), ErasedAt: evidence.ErasedAt,
	}
	if evidence.Number > 0 {
		result.Number, result.Chain = evidence.Number, evidence.Chain.String()
	}
	if evidence.Status == store.Failed {
		result.Failure = wire.CodeEvidenceFailed
		if evidence.DoesNotFit {
			result.Failure, result.FailureDetail = wire.CodeDoesNotFit, doesNotFitDetail(evidence.Cause)
		}
	}
	return result
}

// describeToReader also gives the reason of a hold, which is not for webhooks or for a credential that only issues.
func describeToReader(evidence *store.Evidence) wire.Result {
	result := Describe(evidence, false)
	result.HoldReason = evidence.HoldReason
	return result
}

func resultPath(id string) string { return wire.PathEvidence + "/" + id }
func pdfPath(id string) string    { return resultPath(id) + "/pdf" }

func (a *api) result(x *exchange, client *store.Client) error {
	evidence, err := a.Store.Evidence(x.r.Context(), client.ID, x.r.PathValue("id"))
	if err != nil {
		return stored(err)
	}
	if evidence.Status == store.Pending {
		setRetryAfter(x.w.Header(), pollSeconds)
	}
	return writeJSON(x, http.StatusOK, mediaJSON, new(describeToReader(&evidence)))
}
