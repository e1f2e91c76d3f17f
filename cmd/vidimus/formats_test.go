package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	sdk "vidimus/client"
	"vidimus/internal/testenv"
	"vidimus/signing/signingtest"
)

var saveFormat = flag.String("save-format", "", "write a data folder of the current format as testdata/formats/`N`")

// remembered is what the service that wrote a data folder told its users.
type remembered struct {
	Clients []clientUsage  `json:"clients"`
	Caller  clientView     `json:"caller"`
	Calls   []answeredCall `json:"calls"`
	Erased  answeredCall   `json:"erased"`
	Pending answeredCall   `json:"pending"`
	Roots   string         `json:"roots"`

	// From format 3 on.
	Reader clientView  `json:"reader,omitzero"` // a credential with the scope read
	Kept   wire.Result `json:"kept,omitzero"`   // tagged, dated, held, and headed by a brand
	Brand  wire.Brand  `json:"brand,omitzero"`
}

type answeredCall struct {
	Path   string      `json:"path"`
	Key    string      `json:"key"`
	Body   string      `json:"body"`
	Answer wire.Answer `json:"answer"`
}

func (c apiCaller) send(call answeredCall, headers ...string) reply {
	return c.do(http.MethodPost, call.Path, []byte(call.Body), append(headers, "Idempotency-Key: "+call.Key)...)
}

func listClients(t *testing.T, data string) (clients []clientUsage) {
	require.NoError(t, json.Unmarshal(mustRun(t, "client", "list", "--json", "--data", data), &clients))
	return clients
}

// Each folder was written by the first version with its format, and is never changed.
func TestEveryStoredFormatOpensWhole(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(testenv.Root(t), "testdata", "formats")
	if *saveFormat != "" {
		save(t, filepath.Join(folder, *saveFormat))
	}
	formats, err := filepath.Glob(filepath.Join(folder, "[0-9]*"))
	require.NoError(t, err)
	migrations, err := os.ReadDir(filepath.Join(testenv.Root(t), "store", "migrations"))
	require.NoError(t, err)
	require.Len(t, formats, len(migrations), "a new migration needs a new folder: see -save-format")
	for _, format := range formats {
		t.Run(filepath.Base(format), func(t *testing.T) { opensWhole(t, format, "") })
		t.Run(filepath.Base(format)+" moved to PostgreSQL", func(t *testing.T) { opensWhole(t, format, testenv.Database(t)) })
	}
}

func opensWhole(t *testing.T, format, database string) {
	data := t.TempDir()
	require.NoError(t, os.CopyFS(data, os.DirFS(filepath.Join(format, "data"))))
	text, err := os.ReadFile(filepath.Join(format, "remembered.json"))
	require.NoError(t, err)
	var was remembered
	require.NoError(t, json.Unmarshal(text, &was))
	assert.Equal(t, was.Clients, listClients(t, data))
	assert.Contains(t, string(mustRun(t, "audit", "--data", data)), "All is in order.")
	if database != "" {
		mustRun(t, "migrate", "--data", data, "--database", database)
	}

	announced := make(chan string, 16)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if webhook, err := sdk.ReadWebhook(r, was.Caller.WebhookSecret); assert.NoError(t, err) {
			announced <- webhook.Data.ID
		}
	}))
	defer receiver.Close()
	mustRun(t, "client", "set", was.Caller.Name, "--webhook", receiver.URL, "--data", data, "--database", database)
	caller := startFront(t, "--data", data, "--database", database).as(was.Caller)

	assert.Equal(t, was.Roots, string(caller.get("/ca.pem").body))
	for _, call := range was.Calls {
		call.Answer.Replayed = true
		replayed := decode[wire.Answer](t, caller.send(call), http.StatusCreated)
		for n, result := range replayed.Results {
			assert.Positive(t, result.Number)
			if then := &call.Answer.Results[n]; then.Number == 0 { // the upgrade has entered it in the ledger, which the audit checks
				then.Number, then.Chain = result.Number, result.Chain
			}
		}
		assert.Equal(t, call.Answer, replayed)
		for _, result := range call.Answer.Results {
			assert.Equal(t, result.SHA256, hexDigest(caller.get(result.URL).body))
			if result.Reference != "" {
				found := decode[wire.Page](t, caller.get(wire.PathEvidence+"?reference="+result.Reference), http.StatusOK)
				assert.Equal(t, result.ID, found.Items[0].ID)
			}
		}
	}
	assert.Equal(t, http.StatusGone, caller.send(was.Erased).status)
	if was.Kept.ID != "" {
		reader := caller.as(was.Reader)
		assert.Equal(t, []wire.Result{was.Kept}, decode[wire.Page](t, reader.get(wire.PathEvidence+"?tag="+was.Kept.Tags[0]), http.StatusOK).Items)
		assert.Equal(t, http.StatusForbidden, reader.do(http.MethodDelete, wire.PathEvidence+"/"+was.Kept.ID, nil).status)
		assert.Equal(t, http.StatusConflict, caller.do(http.MethodDelete, wire.PathEvidence+"/"+was.Kept.ID, nil).status)
		assert.Equal(t, was.Brand, decode[wire.Brand](t, caller.get(wire.PathBrands+"/"+was.Brand.Name), http.StatusOK))
	}
	for id := ""; id != was.Pending.Answer.Results[0].ID; {
		id = <-announced
	}
	assert.True(t, decode[wire.Answer](t, caller.send(was.Pending), http.StatusCreated).Replayed)
	assert.Contains(t, string(mustRun(t, "audit", "--data", data, "--database", database)), "All is in order.")
}

func hexDigest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// save writes a data folder with one of everything.
func save(t *testing.T, format string) {
	data := t.TempDir()
	refusing := httptest.NewServer(http.NotFoundHandler()) // which leaves the webhooks in the outbox
	defer refusing.Close()
	var was remembered
	require.NoError(t, json.Unmarshal(mustRun(t, "client", "add", "shop", "--data", data, "--json", "--price", "3", "--evidence", "90",
		"--display-name", "Example Shop", "--color", "#1f4e79", "--logo", tinyLogo(t), "--webhook", refusing.URL), &was.Caller))
	mustRun(t, "client", "add", "former", "--data", data)
	mustRun(t, "client", "disable", "former", "--data", data)

	authority := signingtest.NewAuthority()
	defer authority.Close()
	tsa := authority.NewTSA(signingtest.TSAOptions{})
	caller := startFront(t, "--data", data, "--tsa", tsa.URL, "--idempotency-ttl", "876000h").as(was.Caller)
	answered := func(path, key, body string, status int, headers ...string) answeredCall {
		call := answeredCall{Path: path, Key: key, Body: body}
		call.Answer = decode[wire.Answer](t, caller.send(call, headers...), status)
		return call
	}
	const receipt = `{"title": "Receipt", "reference": "order-1", "facts": [{"label": "Total", "value": 219.90}]}`
	was.Calls = []answeredCall{
		answered(wire.PathEvidence, "single", receipt, http.StatusCreated),
		answered(wire.PathEvidence, "cached", receipt, http.StatusCreated),
		answered(wire.PathBatch, "batch", `{"documents": [{"title": "Warned \u202e"}, {"title": "Чек", "reference": 2}]}`, http.StatusCreated),
	}
	was.Erased = answered(wire.PathEvidence, "erased", `{"title": "Erased", "reference": "order-3"}`, http.StatusCreated)
	require.Equal(t, http.StatusNoContent, caller.do(http.MethodDelete, wire.PathEvidence+"/"+was.Erased.Answer.Results[0].ID, nil).status)
	was.Brand = decode[wire.Brand](t, caller.do(http.MethodPut, wire.PathBrands+"/harbour", []byte(`{"display_name": "Harbour Lettings"}`)), http.StatusCreated)
	kept := wire.PathEvidence + "/" + answered(wire.PathEvidence, "kept", `{"title": "Lease", "brand": "harbour", "record":
		{"tags": ["person:4711"], "keep_until": "2999-01-01T00:00:00Z", "erase_after": "2999-02-01T00:00:00Z"}}`, http.StatusCreated).Answer.Results[0].ID
	require.Equal(t, http.StatusNoContent, caller.do(http.MethodPut, kept+"/hold", []byte(`{"reason": "Case 114"}`)).status)
	was.Kept = decode[wire.Result](t, caller.get(kept), http.StatusOK)
	require.NoError(t, json.Unmarshal(mustRun(t, "client", "key", "add", "shop", "--scope", "read", "--json", "--data", data), &was.Reader))
	mustRun(t, "client", "set", "former", "--keep-days", "30", "--erase-after-days", "60", "--data", data)
	tsa.Close()
	was.Pending = answered(wire.PathEvidence, "pending", `{"title": "Pending"}`, http.StatusAccepted, respondAsync)
	was.Clients, was.Roots = listClients(t, data), string(caller.get("/ca.pem").body)

	mustRun(t, "backup", filepath.Join(format, "data"), "--data", data)
	text, err := json.Marshal(was, jsontext.WithIndent("  "))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(format, "remembered.json"), append(text, '\n'), 0o644))
}

func tinyLogo(t *testing.T) string {
	var logo bytes.Buffer
	require.NoError(t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 16, 16))))
	path := filepath.Join(t.TempDir(), "logo.png")
	require.NoError(t, os.WriteFile(path, logo.Bytes(), 0o600))
	return path
}
