package behaviour

import (
	"bytes"
	"errors"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/service"
	"vidimus/service/servicetest"
)

func TestPublicPages(t *testing.T) {
	everywhere(t, nil, onlyTheExactFileMatches, anIDShowsItsDigestAndTime, aQRCodeDoesNotVouchForAnotherFile, theRootsArePublic)
}

func (c *caller) upload(path, field string, content []byte, headers ...string) *reply {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(c.t, form.WriteField("note", "ignored"))
	file, err := form.CreateFormFile(field, "<b>evidence</b>.pdf")
	require.NoError(c.t, err)
	_, err = file.Write(content)
	require.NoError(c.t, errors.Join(err, form.Close()))
	return c.do(http.MethodPost, path, &body, append(headers, "Content-Type", form.FormDataContentType())...)
}

func (r *reply) shows(texts ...string) *reply {
	r.t.Helper()
	for _, text := range texts {
		assert.True(r.t, bytes.Contains(r.body, []byte(text)), "the page lacks %q", text)
	}
	return r
}

func (r *reply) hides(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		assert.False(r.t, bytes.Contains(r.body, []byte(text)), "the page shows %q", text)
	}
}

func sealedAt(result wire.Result) string {
	return result.SignedAt.Format("2 January 2006, 15:04:05 UTC")
}

func onlyTheExactFileMatches(t testing.TB, w *world) {
	c, v := w.client(t), w.visitor(t)
	result := c.issued(referenced("envelope-7"))
	file := c.get(result.URL).body
	v.upload("/verify", "file", file).is(200).shows("This file was issued here", result.SHA256, sealedAt(result)).
		hides("Erased", "envelope-7", "Consent record", c.Name, result.ID)

	changed := append(bytes.Clone(file), '\n')
	v.upload("/verify", "file", changed).is(404).shows("No match", sha256Hex(changed), "vidimus verify").hides(sealedAt(result))
	v.upload("/verify", "other", file).refused(400, "invalid_parameter")
	v.upload("/verify", "file", nil, "Accept", "text/html").is(400).shows("Choose a file")
	v.do(http.MethodPost, "/verify", bytes.NewReader(file)).refused(400, "invalid_parameter")

	c.erase(result.ID).is(204)
	v.upload("/verify", "file", file).is(200).shows("This file was issued here", "Erased", sealedAt(result))
}

func anIDShowsItsDigestAndTime(t testing.TB, w *world) {
	c, v := w.client(t), w.visitor(t)
	result := c.issued(referenced("envelope-7"))
	page := v.get("/verify/" + strings.ToUpper(result.ID)).is(200)
	page.shows(result.SHA256, sealedAt(result), "does not vouch").hides("Erased", "envelope-7", "Consent record", c.Name)
	assert.Regexp(t, `^default-src 'none'; style-src 'sha256-[^ ]+'; script-src 'sha256-[^ ]+';`, page.header.Get("Content-Security-Policy"))
	c.erase(result.ID).is(204)
	v.get("/verify/"+result.ID).is(200).shows(result.SHA256, "Erased")
	v.get("/verify/%3Cb%3Emarkup").is(404).shows("No record").hides("<b>")
	assert.Equal(t, "/verify", v.get("/").is(302).header.Get("Location"))
}

func aQRCodeDoesNotVouchForAnotherFile(t testing.TB, w *world) {
	c, v := w.client(t), w.visitor(t)
	named, other := c.issued(plain), c.issued(plain)
	target := "/verify?id=" + named.ID
	v.get("/verify/" + named.ID).shows(`action="` + target + `"`)
	v.upload(target, "file", c.get(named.URL).body).is(200)
	v.upload(target, "file", c.get(other.URL).body).is(409).shows("different document").hides("This file was issued here")
	v.upload("/verify?id=%22%3E%3Cb%3E", "file", []byte("x")).is(404).hides("<b>")

	// The id is read as people type it, and every page hands it on.
	typed := "/verify?id=+" + strings.ToUpper(named.ID[:8]+"%20"+named.ID[8:]) + "%0A"
	action := `action="` + target + `"`
	v.upload(typed, "file", c.get(named.URL).body).is(200).shows(action, "b&gt;.pdf")
	v.get(typed).is(200).shows("This id is on record", action)
	v.upload(typed, "file", nil, "Accept", "text/html").is(400).shows(action)
	v.get("/verify/forged").is(404).shows(`action="/verify?id=forged"`)
	v.upload("/verify?id=forged", "file", c.get(other.URL).body).is(409)

	// An id that would go unheeded is refused, or the other file would match.
	v.upload("/verify?ID="+named.ID, "file", c.get(other.URL).body).refused(400, "invalid_parameter")
	v.upload("/verify?id=", "file", c.get(other.URL).body).refused(400, "invalid_parameter")
	v.upload("/verify", "id", []byte(named.ID)).is(400).shows("goes in the query")

	part := "--b\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n"
	two := part + string(c.get(named.URL).body) + "\r\n" + part + "forged\r\n--b--\r\n"
	v.do(http.MethodPost, "/verify", strings.NewReader(two), "Content-Type", "multipart/form-data; boundary=b").refused(400, "invalid_parameter")
}

func theRootsArePublic(t testing.TB, w *world) {
	assert.Equal(t, w.root(t), string(w.visitor(t).get("/ca.pem").is(200).body))
}

func (w *world) root(t testing.TB) string {
	root, err := os.ReadFile(filepath.Join(w.config.DataDir, "ca.pem"))
	require.NoError(t, err)
	return string(root)
}

func TestPastRootsStayPublic(t *testing.T) {
	t.Parallel()
	w := newWorld(t, embedded, nil)
	w.client(t).issued(plain)
	require.NoError(t, w.front.Stop())
	w.config.Runner = servicetest.Runner(t, t.TempDir())
	w.start(t)
	bundle := string(w.visitor(t).get("/ca.pem").is(200).body)
	assert.Contains(t, bundle, w.root(t))
	assert.Equal(t, 2, strings.Count(bundle, "BEGIN CERTIFICATE"))
}

func TestBehindAProxyWithAPath(t *testing.T) {
	t.Parallel()
	const public = "https://example.com/seals"
	c := newWorld(t, embedded, func(config *service.Config) { config.PublicURL = public }).client(t)
	c.get("/verify").shows(`action="/seals/verify"`, `href="/seals/ca.pem"`)
	c.get("/openapi.json").shows(`"url": "`+public+`"`, `"tokenUrl": "`+public+`/oauth/token"`)
	assert.Equal(t, public+"/oauth/token", decode[wire.ServerMetadata](c.get(wire.PathMetadata)).TokenEndpoint)
	assert.Equal(t, public+"/problems/not-found", c.get("/none").refused(404, "not_found").Type)
	assert.Regexp(t, "^/seals/api/v1/evidence/", c.issue("k", plain).header.Get("Location"))
}
