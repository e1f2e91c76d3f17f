package behaviour

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/store"
)

func TestEvidence(t *testing.T) {
	everywhere(t, nil,
		aDocumentBecomesAPDF, theAnswerCanBeThePDF, theFileTakesRangesAndConditions, anotherClientsIDWasNeverThere,
		aBatchKeepsItsOrder, aBatchIsAllOrNone, asyncAnswersAtAcceptance, workGoesOnWhenTheCallerLeaves)
}

func sha256Hex(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func aDocumentBecomesAPDF(t testing.TB, w *world) {
	c := w.client(t)
	r := c.issue("k", string(testenv.Sample(t, "signing-audit")), "Content-Type", "application/x-www-form-urlencoded")
	answer := r.created()
	require.Len(t, answer.Results, 1)
	result := answer.Results[0]
	file := c.get(result.URL).is(200)

	assert.Equal(t, wire.Answer{Charged: 1, Results: []wire.Result{{
		ID: result.ID, Reference: "envelope-4821", Status: "completed", URL: "/api/v1/evidence/" + result.ID + "/pdf",
		SHA256: sha256Hex(file.body), Size: int64(len(file.body)), Pages: result.Pages, SignedAt: result.SignedAt,
		Level: "B-B", Warnings: []string{}, CreatedAt: result.CreatedAt, Number: 1, Chain: result.Chain,
	}}}, answer)
	assert.Positive(t, result.Pages)
	assert.NotZero(t, result.SignedAt)
	assert.Equal(t, "application/pdf", file.header.Get("Content-Type"))
	assert.True(t, strings.HasPrefix(string(file.body), "%PDF-"))
	assert.Equal(t, result, decode[wire.Result](c.get(r.header.Get("Location")).is(200)))
}

func theAnswerCanBeThePDF(t testing.TB, w *world) {
	c := w.client(t)
	r := c.issue("k", plain, asPDF...).is(201)
	assert.Equal(t, "application/pdf", r.header.Get("Content-Type"))
	assert.Equal(t, "false", r.header.Get("Idempotent-Replayed"))
	assert.Equal(t, "false", r.header.Get("Evidence-Cached"))
	assert.Equal(t, sha256Hex(r.body), sha256Hex(c.get(r.header.Get("Location")).is(200).body))
	c.issue("l", "{}", asPDF...).refused(422, "invalid_document")
	c.batch("m", []string{plain}, asPDF...).created()
}

func theFileTakesRangesAndConditions(t testing.TB, w *world) {
	c := w.client(t)
	result := c.issued(plain)
	whole := c.get(result.URL).is(200)
	etag := whole.header.Get("ETag")
	assert.Equal(t, `"`+result.SHA256+`"`, etag)

	assert.Equal(t, whole.body[100:200], c.get(result.URL, "Range", "bytes=100-199", "If-Range", etag).is(206).body)
	c.get(result.URL, "Range", "bytes=100-199", "If-Range", `"other"`).is(200)
	c.get(result.URL, "If-None-Match", etag).is(304)
	assert.Equal(t, whole.body, c.get(result.URL, "If-None-Match", `"other"`).is(200).body)
	c.get(result.URL, "If-Match", `"other"`).refused(412, "precondition_failed")
	c.get(result.URL, "Range", "bytes=99999999-").refused(416, "range_not_satisfiable")
	head := c.do(http.MethodHead, result.URL, nil).is(200)
	assert.Equal(t, strconv.Itoa(len(whole.body)), head.header.Get("Content-Length"))
}

func anotherClientsIDWasNeverThere(t testing.TB, w *world) {
	owner, other := w.client(t), w.client(t)
	result := owner.issued(referenced("r"))
	never := other.get(wire.PathEvidence+"/"+w.store.NewID(w.now())).refused(404, "not_found")
	for _, r := range []*reply{other.get(wire.PathEvidence + "/" + result.ID), other.get(result.URL), other.erase(result.ID)} {
		problem := r.refused(404, "not_found")
		problem.Instance = never.Instance
		assert.Equal(t, never, problem)
	}
	assert.Empty(t, other.list("reference=r").Items)
	owner.get(result.URL).is(200)
	w.visitor(t).get(result.URL).refused(401, "invalid_token")
}

func aBatchKeepsItsOrder(t testing.TB, w *world) {
	c := w.client(t)
	earlier := c.issued(referenced("2"))
	var documents []string
	for i := range 6 {
		documents = append(documents, referenced(strconv.Itoa(i)))
	}
	answer := c.batch("k", documents).created()
	assert.EqualValues(t, 6, answer.Charged)
	require.Len(t, answer.Results, 6)
	for i, result := range answer.Results {
		assert.Equal(t, strconv.Itoa(i), result.Reference)
		assert.Equal(t, i == 2, result.Cached)
		assert.Equal(t, result.SHA256, sha256Hex(c.get(result.URL).is(200).body))
	}
	assert.Equal(t, earlier.ID, answer.Results[2].ID)
	assert.Equal(t, answer.Results, c.batch("k", documents).created().Results)
}

func aBatchIsAllOrNone(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Evidence: new(500)})
	faults := c.batch("k", []string{plain, `{"title": 1}`}).refused(422, "invalid_document").Errors
	assert.Equal(t, "/documents/1/title", faults[0].Pointer)
	c.batch("k", nil).refused(422, "invalid_document")
	assert.Contains(t, string(c.batch("k", slices.Repeat([]string{plain}, 101)).is(422).body), "100")
	assert.Empty(t, c.list("").Items)

	c.jobs().failOnly.Store(2)
	failed := c.batch("k", []string{plain, plain, plain}).refused(500, "evidence_failed")
	require.Len(t, failed.IDs, 3)
	for _, id := range failed.IDs {
		assert.Equal(t, wire.Failed, c.result(id).Status)
	}
	assert.Zero(t, c.usage().Charged)
	assert.Equal(t, failed.IDs, ids(c.batch("k", []string{plain, plain, plain}).created().Results))
}

func asyncAnswersAtAcceptance(t testing.TB, w *world) {
	c := w.patientClient(t)
	release := c.hold()
	r := c.issue("k", referenced("r"), append(asPDF, async...)...)
	answer := r.accepted()
	pending := answer.Results[0]
	assert.Zero(t, answer.Charged)
	assert.Equal(t, wire.Pending, pending.Status)
	assert.Equal(t, "respond-async", r.header.Get("Preference-Applied"))
	assert.Equal(t, pending, decode[wire.Result](c.get(r.header.Get("Location")).is(200)))
	assert.Equal(t, []string{pending.ID}, c.get(pending.URL).refused(409, "request_in_progress").IDs)
	c.erase(pending.ID).refused(409, "request_in_progress")
	assert.Zero(t, c.usage().Charged)

	release()
	assert.Equal(t, c.settled(pending.ID).SHA256, sha256Hex(c.get(pending.URL).is(200).body))
	assert.EqualValues(t, 1, c.usage().Charged)
}

func workGoesOnWhenTheCallerLeaves(t testing.TB, w *world) {
	c := w.patientClient(t)
	release := c.hold()
	ctx, leave := context.WithCancel(t.Context())
	go func() {
		defer leave()
		await(t, func() bool { return c.jobs().started.Load() > 0 })
	}()
	_, err := w.http.Do(c.request(http.MethodPost, wire.PathEvidence, strings.NewReader(plain), "Idempotency-Key", "k").WithContext(ctx)) //nolint:bodyclose // there is no answer
	require.ErrorIs(t, err, context.Canceled)

	release()
	assert.Equal(t, wire.Completed, c.settled(c.list("").Items[0].ID).Status)
	assert.True(t, c.issue("k", plain).created().Replayed)
}

func TestWaiting(t *testing.T) {
	everywhere(t, func(config *service.Config) { config.Wait = 10 * time.Millisecond }, aLongCallAnswers504AndGoesOn)
}

func aLongCallAnswers504AndGoesOn(t testing.TB, w *world) {
	c := w.patientClient(t)
	release := c.hold()
	var problem wire.Problem
	c.spends(cost{1, 2, 0}, func() { problem = c.batch("k", []string{plain, plain}).refused(504, "outcome_unknown") })
	require.Len(t, problem.IDs, 2)
	release()
	c.settled(problem.IDs[0])
	answer := c.batch("k", []string{plain, plain}).created()
	assert.True(t, answer.Replayed)
	assert.Equal(t, problem.IDs, ids(answer.Results))
	assert.EqualValues(t, 2, c.usage().Charged)
}
