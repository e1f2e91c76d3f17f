package api

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"vidimus/admission"
	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/issuer"
	"vidimus/scope"
	"vidimus/store"
)

func (a *api) issueOne(x *exchange) error   { return a.issue(x, false) }
func (a *api) issueBatch(x *exchange) error { return a.issue(x, true) }

// issuerRequest authenticates a call that the Issuer counts, and describes it. If it has a fault, the call is counted here.
func (a *api) issuerRequest(x *exchange, fault error) (issuer.Request, error) {
	token := bearerToken(x.r.Header)
	if a.Issuer.Overloaded(token) {
		return issuer.Request{}, admission.ErrOverloaded
	}
	client, err := a.authenticate(x)
	if err != nil {
		return issuer.Request{}, err
	}
	if err = cmp.Or(x.requireScope(scope.Issue), x.readQuery(), fault); err != nil {
		return issuer.Request{}, a.countStandard(x, client, func(*exchange) error { return err })
	}
	return issuer.Request{
		Client:    *client,
		Token:     token,
		RequestID: x.outcome.RequestID,
		Body:      transfer.Reader(x.w, x.r),
		Length:    x.r.ContentLength,
		MediaType: x.r.Header.Get("Content-Type"),
	}, nil
}

func (a *api) issue(x *exchange, batch bool) error {
	key, keyErr := idempotencyKey(x.r.Header)
	request, err := a.issuerRequest(x, keyErr)
	if err != nil {
		return err
	}
	request.Key, request.Batch = key, batch
	request.Async, request.Fresh = lists(x.r.Header["Prefer"], "respond-async"), lists(x.r.Header["Cache-Control"], "no-cache")
	answer, err := a.Issuer.Issue(x.r.Context(), request)
	x.meter.Decision = answer.Quota
	if err == nil {
		err = a.answer(x, &answer, batch)
	}
	if err == nil {
		return nil
	}
	problem := problemFor(err)
	if tooLarge, ok := errors.AsType[*store.TooLarge](err); ok {
		problem = doesNotFit(tooLarge, batch)
	}
	for _, result := range answer.Results {
		problem.ids = append(problem.ids, result.ID)
	}
	return problem
}

func (a *api) answer(x *exchange, answer *issuer.Answer, batch bool) error {
	body := wire.Answer{Replayed: answer.Replayed, Charged: answer.Charged, Results: make([]wire.Result, len(answer.Results))}
	x.outcome.Replayed, x.outcome.Documents = answer.Replayed, len(answer.Results)
	status := http.StatusCreated
	for i := range answer.Results {
		result := &answer.Results[i]
		body.Results[i] = Describe(&result.Evidence, result.Cached)
		if result.Cached {
			x.outcome.Cached++
		}
		if result.Status == store.Pending {
			status = http.StatusAccepted
		}
	}

	header := x.w.Header()
	header[wire.HeaderReplayed] = []string{strconv.FormatBool(answer.Replayed)}
	if status == http.StatusAccepted {
		header.Set("Preference-Applied", "respond-async")
		setRetryAfter(header, pollSeconds)
	}
	if !batch {
		result := &answer.Results[0]
		header[wire.HeaderCached] = []string{strconv.FormatBool(result.Cached)}
		if status == http.StatusCreated && prefers(x.r.Header, mediaPDF) {
			return a.answerPDF(x, result)
		}
		header["Location"] = []string{a.basePath + resultPath(result.ID)}
	}
	return writeJSON(x, status, mediaJSON, &body)
}

func (a *api) answerPDF(x *exchange, result *issuer.Result) error {
	answer := newPDFWriter(x, &result.Evidence)
	answer.header["Location"] = []string{a.basePath + pdfPath(result.ID)}
	answer.header["Content-Length"] = []string{strconv.FormatInt(result.Size, 10)}
	answer.WriteHeader(http.StatusCreated)
	if result.PDF != nil {
		_, _ = answer.Write(result.PDF) // a caller that left can replay its key
		return nil
	}
	file := a.Store.OpenPDF(x.r.Context(), &result.Evidence)
	_, _ = io.Copy(answer, file) // Close tells if it was the file that failed
	err := answer.finish(file.Close())
	if err != nil {
		x.w.Header().Del(wire.HeaderReplayed)
		x.w.Header().Del(wire.HeaderCached)
	}
	if err != nil && !errors.Is(err, store.ErrErased) {
		// The evidence exists and is charged, which a 429 or a 503 would deny.
		return &problemError{code: wire.CodeOutcomeUnknown, cause: fmt.Errorf("read the PDF: %w", err)}
	}
	return err
}
