package behaviour

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/client"
	"vidimus/pdf"
	"vidimus/service"
	"vidimus/store"
	"vidimus/worker"
)

func TestLargeFiles(t *testing.T) {
	everywhere(t, func(config *service.Config) { config.Runner = limitedRunner{config.Runner} },
		aLargePDFIsAnsweredDownloadedAndErased, aDocumentThatDoesNotFitEndsAtOnce, aBatchThatDoesNotFitPointsToTheCause,
		anAsynchronousDocumentThatDoesNotFitFails, theGoClientDoesNotResendWhatDoesNotFit)
}

// limitedRunner spares the tests from drawing 256 MiB.
type limitedRunner struct{ worker.Runner }

func (r limitedRunner) Run(ctx context.Context, job worker.Job) (worker.Result, error) {
	if strings.Contains(string(job.Source), "oversize") {
		return worker.Result{}, fmt.Errorf("%w: %w", worker.ErrUnfit, &pdf.TooLargeError{Bytes: pdf.MaxBytes + 1, Pages: 9000, Largest: "tables"})
	}
	return r.Runner.Run(ctx, job)
}

func withFile(title string, size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return fmt.Sprintf(`{"title": %q, "files": [{"name": "a.bin", "content": %q}]}`, title, base64.StdEncoding.EncodeToString(content))
}

func aLargePDFIsAnsweredDownloadedAndErased(t testing.TB, w *world) {
	c := w.client(t)
	document := withFile("Large", 3*store.PieceBytes)
	file := c.issue("k", document, asPDF...).is(201).body
	result := c.issue("k", document).created().Results[0]
	require.Equal(t, result.SHA256, sha256Hex(file))
	assert.Equal(t, result.SHA256, sha256Hex(c.get(result.URL).is(200).body))
	from, to := store.PieceBytes-5, 2*store.PieceBytes+5
	assert.Equal(t, sha256Hex(file[from:to+1]), sha256Hex(c.get(result.URL, "Range", fmt.Sprintf("bytes=%d-%d", from, to)).is(206).body))
	assert.Len(t, c.get(result.URL, "Range", "bytes=0-0"+strings.Repeat(",2-2", 16)).is(200).body, len(file))

	// The erasure may or may not overtake the download.
	response, err := w.http.Do(c.request(http.MethodGet, result.URL, nil))
	require.NoError(t, err)
	defer response.Body.Close()
	c.erase(result.ID).is(204)
	if body, err := io.ReadAll(response.Body); err == nil {
		assert.Equal(t, result.SHA256, sha256Hex(body))
	}
	c.get(result.URL).refused(410, "erased")
	if w.s3 {
		kept := c.issued(plain)
		assert.Equal(t, []string{kept.ID}, w.bucket.PDFs(t))
	}
}

func aDocumentThatDoesNotFitEndsAtOnce(t testing.TB, w *world) {
	c := w.client(t)
	fact := "oversize-" + c.Name + "-fact"
	document := withFile(fact, store.PieceBytes)
	var first wire.Problem
	c.spends(cost{1, 1, 0}, func() { first = c.issue("k", document).refused(422, "does_not_fit") })
	assert.Contains(t, first.Detail, "9000, and its tables took the most room")
	c.spends(cost{1, 0, 0}, func() { assert.Equal(t, first, c.issue("k", document).refused(422, "does_not_fit")) })
	c.get(c.result(first.IDs[0]).URL).refused(422, "does_not_fit")
	await(t, func() bool { return len(w.placesWith(t, fact)) == 0 }) // Redis forgets a job a moment after its answer

	c.spends(cost{1, 1, 1}, func() { assert.NotEqual(t, first.IDs, ids(c.issue("k", plain).created().Results)) })
	c.issue("k", document).refused(409, "idempotency_conflict")
}

func aBatchThatDoesNotFitPointsToTheCause(t testing.TB, w *world) {
	c := w.client(t)
	stands := c.issued(referenced("stands"))
	problem := c.batch("k", []string{referenced("stands"), plain, referenced("oversize")}).refused(422, "does_not_fit")
	require.Len(t, problem.Errors, 1)
	assert.Equal(t, "/documents/2", problem.Errors[0].Pointer)
	assert.Equal(t, stands, c.result(problem.IDs[0]))
	assert.Equal(t, wire.CodeDoesNotFit, c.result(problem.IDs[1]).Failure)
	assert.Contains(t, c.result(problem.IDs[1]).FailureDetail, "another document")
	assert.Empty(t, c.result(problem.IDs[2]).Reference)
	assert.EqualValues(t, 1, c.usage().Charged)
}

func anAsynchronousDocumentThatDoesNotFitFails(t testing.TB, w *world) {
	c := w.patientClient(t)
	receiver := c.listen(200)
	result := c.settled(c.issue("k", referenced("oversize"), async...).accepted().Results[0].ID)
	assert.Equal(t, wire.Failed, result.Status)
	assert.Equal(t, wire.CodeDoesNotFit, result.Failure)
	assert.Contains(t, result.FailureDetail, "9000")
	event := receiver.next()
	assert.Equal(t, wire.EventFailed, event.Type)
	assert.Equal(t, result, event.Data)
}

func theGoClientDoesNotResendWhatDoesNotFit(t testing.TB, w *world) {
	c := w.patientClient(t)
	goClient, err := client.New(client.Config{URL: w.url, ClientID: c.ID, ClientSecret: c.secret})
	require.NoError(t, err)
	_, err = goClient.Issue(t.Context(), client.JSON(referenced("oversize")))
	require.ErrorIs(t, err, client.ErrInvalidDocument)
	assert.NotContains(t, err.Error(), "attempt")
	_, err = goClient.Wait(t.Context(), c.list("").Items[0].ID)
	require.ErrorIs(t, err, client.ErrInvalidDocument)
}

func TestADownloadThatBreaksNeverLooksWhole(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	w := newWorld(t, embedded, func(config *service.Config) { config.Files = "file://" + dir })
	c, document := w.client(t), withFile("Large", store.PieceBytes)
	result := c.issue("k", document).created().Results[0]
	files, err := filepath.Glob(filepath.Join(dir, "*", "*", "*", "*.pdf"))
	require.NoError(t, err)
	require.Len(t, files, 1)

	for _, damaged := range []int64{result.Size, result.Size / 2} {
		require.NoError(t, os.WriteFile(files[0], make([]byte, damaged), 0o600))
		response, err := w.http.Do(c.request(http.MethodGet, result.URL, nil))
		require.NoError(t, err)
		_, err = io.ReadAll(response.Body)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		require.NoError(t, response.Body.Close())
	}
	require.NoError(t, os.Remove(files[0]))
	assert.Empty(t, c.get(result.URL).is(503).header.Get("Etag"))
	c.issue("k", document, asPDF...).refused(504, "outcome_unknown")
}
