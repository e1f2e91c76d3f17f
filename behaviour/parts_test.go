package behaviour

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"mime/multipart"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/signing/verify"
)

func TestParts(t *testing.T) {
	everywhere(t, nil,
		aPartIsItsContentToTheKeyAndTheCache,
		aBatchSharesItsParts,
		aFailedCallRunsAgainFromItsStoredParts,
		aWrongFormLeavesTheKeyFree,
	)
}

// form is the names and the contents of parts, in turn.
type form []string

func (c *caller) postForm(path, key string, parts form, headers ...string) *reply {
	c.t.Helper()
	var body strings.Builder
	writer := multipart.NewWriter(&body)
	for i := 0; i < len(parts); i += 2 {
		require.NoError(c.t, writer.WriteField(parts[i], parts[i+1]))
	}
	require.NoError(c.t, writer.Close())
	return c.post(path, key, body.String(), append(headers, "Content-Type", writer.FormDataContentType())...)
}

var recording = strings.Repeat("\x00\xff\r\n--", 1000)

const withRecording = `{"title": "Call", "reference": "call-1", "files": [{"name": "call.opus", "part": "recording"}]}`

func inBase64(document, part, content string) string {
	return strings.ReplaceAll(document, fmt.Sprintf(`"part": %q`, part), fmt.Sprintf(`"content": %q`, base64.StdEncoding.EncodeToString([]byte(content))))
}

// sealedFacts returns the evidence.json of a result whose seal is whole.
func (c *caller) sealedFacts(result wire.Result) string {
	c.t.Helper()
	report := verify.New(nil, nil).Verify(c.get(result.URL).is(200).body, time.Now())
	require.True(c.t, report.Whole)
	facts, err := report.Facts()
	require.NoError(c.t, err)
	return string(facts)
}

func sha256Member(content string) string {
	return fmt.Sprintf(`"sha256":"%x"`, sha256.Sum256([]byte(content)))
}

func aPartIsItsContentToTheKeyAndTheCache(t testing.TB, w *world) {
	c, asForm, asJSON := w.client(t), form{"recording", recording, "document", withRecording}, inBase64(withRecording, "recording", recording)
	first := c.postForm(wire.PathEvidence, "k", asForm).created()
	assert.Equal(t, `{"title":"Call","reference":"call-1","files":[{"name":"call.opus",`+sha256Member(recording)+`}]}`, c.sealedFacts(first.Results[0]))

	c.spends(cost{standard: 2}, func() {
		for _, again := range []*reply{c.issue("k", asJSON), c.postForm(wire.PathEvidence, "k", asForm)} {
			assert.True(t, again.created().Replayed)
			assert.Equal(t, first.Results, again.created().Results)
		}
	})
	assert.True(t, c.issue("other", asJSON).created().Results[0].Cached)
	assert.True(t, c.postForm(wire.PathEvidence, "other", asForm).created().Replayed)

	changed := form{"recording", recording + "!", "document", withRecording}
	assert.Equal(t, wire.CodeConflict, decode[wire.Problem](c.postForm(wire.PathEvidence, "k", changed)).Code)
	assert.False(t, c.postForm(wire.PathEvidence, "changed", changed).created().Results[0].Cached)
}

func aBatchSharesItsParts(t testing.TB, w *world) {
	c, other := w.client(t), `{"title": "Terms", "files": [{"name": "a.txt", "part": "terms"}, {"name": "b.opus", "part": "recording"}]}`
	documents := `{"documents": [` + withRecording + `,` + plain + `,` + other + `]}`
	results := c.postForm(wire.PathBatch, "k", form{"document", documents, "terms", "No refunds", "recording", recording}).created().Results
	assert.Contains(t, c.sealedFacts(results[0]), sha256Member(recording))
	assert.Contains(t, c.sealedFacts(results[2]), sha256Member(recording))
	assert.Contains(t, c.sealedFacts(results[2]), sha256Member("No refunds"))
	assert.True(t, c.post(wire.PathBatch, "k", inBase64(inBase64(documents, "terms", "No refunds"), "recording", recording)).created().Replayed)
}

func aFailedCallRunsAgainFromItsStoredParts(t testing.TB, w *world) {
	c := w.client(t)
	for path, document := range map[string]string{wire.PathEvidence: withRecording, wire.PathBatch: `{"documents": [` + withRecording + `]}`} {
		sent := form{"document", document, "recording", recording}
		c.jobs().failing.Store(true)
		c.postForm(path, path, sent, fresh...).refused(500, "evidence_failed")
		c.jobs().failing.Store(false)
		assert.Contains(t, c.sealedFacts(c.postForm(path, path, sent).created().Results[0]), sha256Member(recording))
	}
}

func aWrongFormLeavesTheKeyFree(t testing.TB, w *world) {
	c, large := w.client(t), strings.Repeat("x", 1<<20)
	manyUses := `{"title": "T", "files": [` + strings.Repeat(`{"name": "f", "part": "f"}, `, 31) + `{"name": "f", "part": "f"}]}`
	for cause, sent := range map[string]form{
		"is missing":      {"document", withRecording},
		"is repeated":     {"document", withRecording, "recording", "a", "recording", "a"},
		"is not used":     {"document", plain, "recording", "a"},
		"has no part":     {"recording", "a"},
		"limit of 32 MiB": {"document", manyUses, "f", large},
	} {
		c.spends(cost{standard: 1}, func() {
			assert.Contains(t, c.postForm(wire.PathEvidence, "k", sent).refused(422, "invalid_document").Errors[0].Detail, cause)
		})
	}
	c.postForm(wire.PathEvidence, "k", form{"document", "{"}).refused(400, "malformed_json")
	c.postForm(wire.PathEvidence, "k", form{"document", plain}).created()
}

// Each program sends the same call under the same key, so a single byte that came out differently is a conflict.
func TestFormsOfOtherPrograms(t *testing.T) {
	t.Parallel()
	c, dir := newWorld(t, embedded, nil).client(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "facts.json"), []byte(withRecording), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, `my "call" ü.opus`), []byte(recording), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "call.opus"), []byte(recording), 0o600))
	c.issue("k", inBase64(withRecording, "recording", recording)).created()

	const curl = `curl -sS "$SERVICE_URL/api/v1/evidence" -H "Authorization: Bearer $TOKEN" -H "Idempotency-Key: k" `
	for name, command := range map[string][]string{
		"curl with files":    {"bash", "-c", curl + `-F document=@facts.json -F 'recording=@my "call" ü.opus'`},
		"curl with contents": {"bash", "-c", curl + `-F 'recording=<call.opus' -F 'document=<facts.json'`},
		"curl with a value":  {"bash", "-c", curl + `-H 'Content-Type: application/json' -F recording=@call.opus -F 'document=` + withRecording + `'`},
		"node": {"node", "--input-type=module", "-e", `
			import {readFileSync} from "node:fs";
			const body = new FormData(), headers = {Authorization: "Bearer " + process.env.TOKEN, "Idempotency-Key": "k"};
			body.append("document", JSON.stringify(JSON.parse(readFileSync("facts.json")), null, 2));
			body.append("recording", new Blob([readFileSync("call.opus")]), 'my "call" ü.opus');
			console.log(await (await fetch(process.env.SERVICE_URL + "/api/v1/evidence", {method: "POST", headers, body})).text());`},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Program(t, "curl")
			program := exec.Command(testenv.Program(t, command[0]), command[1:]...)
			program.Dir, program.Env = dir, c.environment()
			output, err := program.CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Regexp(t, `"replayed": ?true`, string(output))
		})
	}
}
