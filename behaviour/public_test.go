package behaviour

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/service/servicetest"
)

func TestPublicPages(t *testing.T) {
	everywhere(t, nil, onlyTheExactFileMatches, anIDShowsItsDigestAndTime, aQRCodeDoesNotVouchForAnotherFile, theRootsArePublic,
		onlyTheFileRevealsItsSubmitter, eachFileGetsItsVerdict)
}

func TestThePagesOfABrowser(t *testing.T) {
	in(t, []setup{embedded}, nil, aRetypedAddressIsForgiven, aBrowserSeesNoJSON, thePageSpeaksTheReadersLanguage, oneCheckIsBounded)
}

var asPage = []string{"Accept", "text/html"}

func (c *caller) upload(path, field string, content []byte, headers ...string) *reply {
	c.t.Helper()
	return c.uploadAll(path, field, [][]byte{content}, headers...)
}

func (c *caller) uploadAll(path, field string, contents [][]byte, headers ...string) *reply {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(c.t, form.WriteField("note", "ignored"))
	for _, content := range contents {
		file, err := form.CreateFormFile(field, "<b>evidence</b>.pdf")
		require.NoError(c.t, err)
		_, err = file.Write(content)
		require.NoError(c.t, err)
	}
	require.NoError(c.t, form.Close())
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

func (r *reply) isPage() *reply {
	r.t.Helper()
	assert.Equal(r.t, "text/html; charset=utf-8", r.header.Get("Content-Type"))
	return r
}

var verdictClass = regexp.MustCompile(`class="finding ([\w-]+) verdict"`)

func (r *reply) finds(verdicts ...string) *reply {
	r.t.Helper()
	assert.Equal(r.t, verdicts, submatches(verdictClass, string(r.body)))
	return r
}

func sealedAt(result wire.Result) string {
	return result.SignedAt.Format("2006-01-02 15:04:05 UTC")
}

func onlyTheExactFileMatches(t testing.TB, w *world) {
	c, v := w.client(t), w.visitor(t)
	result := c.issued(referenced("envelope-7"))
	file := c.get(result.URL).body
	v.upload("/verify", "file", file).is(200).shows("This file was issued here", result.SHA256, sealedAt(result), "pages</dt><dd>None").
		hides("Erased", "envelope-7", "Consent record")

	changed := bytes.Replace(file, []byte("endobj"), []byte("ENDOBJ"), 1)
	v.upload("/verify", "file", changed).is(404).shows("No match", sha256Hex(changed), "vidimus verify").hides(sealedAt(result))
	v.upload("/verify", "other", file).refused(400, "invalid_parameter")
	v.upload("/verify", "other", file, asPage...).is(400).shows("Choose a file")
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
	v.upload(typed, "other", nil, asPage...).is(400).shows(action)
	v.get("/verify/forged").is(404).shows(`action="/verify?id=f0rged"`)
	v.upload("/verify?id=.", "file", c.get(other.URL).body).is(409)
	v.upload("/verify?id=forged", "file", c.get(other.URL).body).is(409)

	// An id that would go unheeded is refused, or the other file would match.
	v.upload("/verify?ID="+named.ID, "file", c.get(other.URL).body).refused(400, "invalid_parameter")
	v.upload("/verify?id=", "file", c.get(other.URL).body).refused(400, "invalid_parameter")
	v.upload("/verify", "id", []byte(named.ID)).is(400).shows("goes in the query")
}

func onlyTheFileRevealsItsSubmitter(t testing.TB, w *world) {
	c, v := w.client(t), w.visitor(t)
	result := c.postForm(wire.PathEvidence, "k", form{"document", signedLease, "contract", string(testenv.Contract(t))}).created().Results[0]
	file, linked := c.get(result.URL).body, "/verify?id="+result.ID
	record, err := w.store.EvidenceByID(t.Context(), result.ID)
	require.NoError(t, err)
	sealer := "Sealed by</dt><dd><bdi>" + record.Sealer + "<"
	private := []string{c.Name, "Lease signed", "Submitted"}

	v.get("/verify/" + result.ID).is(200).shows(sealer).hides(private...)
	v.upload(linked, "file", file[:len(file)-1]).is(404).hides(private...)
	v.upload(linked, "file", append(slices.Clip(file), "more"...)).is(404).hides(private...)
	v.upload(linked, "file", w.client(t).issue("k", plain, asPDF...).body).is(409).hides(c.Name, ">1-2<")
	v.upload("/verify", "file", file).is(200).shows(sealer, c.Name, result.ID, ">1-2<")
}

func eachFileGetsItsVerdict(t testing.TB, w *world) {
	c, v := w.client(t), w.visitor(t)
	result := c.issued(plain)
	named, other, linked := c.get(result.URL).body, c.issue("k", plain, asPDF...).body, "/verify?id="+result.ID
	updated := func(times int) []byte {
		return slices.Concat(named, bytes.Repeat([]byte("1 0 obj\n<<>>\nendobj\n%%EOF\n"), times))
	}
	for _, test := range []struct {
		path     string
		files    [][]byte
		status   int
		verdicts []string
	}{
		{"/verify", [][]byte{nil}, 404, []string{"empty"}},
		{"/verify", [][]byte{[]byte("PK\x03\x04")}, 404, []string{"not-pdf"}},
		{"/verify", [][]byte{updated(1)}, 404, []string{"additions"}},
		{"/verify", [][]byte{slices.Concat(named, []byte("\r\n"))}, 404, []string{"additions"}},
		{"/verify", [][]byte{updated(7), updated(8)}, 404, []string{"not-all-match", "additions", "no-match"}},
		{"/verify", [][]byte{named, other}, 200, []string{"all-match", "match", "match"}},
		{"/verify", [][]byte{named, nil, other}, 404, []string{"not-all-match", "match", "empty", "match"}},
		{linked, [][]byte{other, named}, 409, []string{"not-all-match", "other-match", "match"}},
		{linked, [][]byte{updated(1), other}, 404, []string{"not-all-match", "additions", "other-match"}},
		{linked, [][]byte{slices.Concat(other, []byte("more"))}, 404, []string{"no-match"}},
	} {
		v.uploadAll(test.path, "file", test.files).is(test.status).finds(test.verdicts...)
	}
}

func oneCheckIsBounded(t testing.TB, w *world) {
	v, file := w.visitor(t), w.client(t).issue("k", plain, asPDF...).body
	v.uploadAll("/verify", "file", slices.Repeat([][]byte{file}, 20)).is(200).shows("20 of 20")
	v.uploadAll("/verify", "file", slices.Repeat([][]byte{file}, 21)).refused(413, "too_large")
	v.uploadAll("/verify", "file", slices.Repeat([][]byte{file}, 21), asPage...).is(413).shows("up to 20 files")
	v.postForm("/verify", "", slices.Repeat(form{"note", ""}, 50)).refused(413, "too_large")

	send := func(rest string) *reply {
		first := "--b\r\nContent-Disposition: form-data; name=file\r\n\r\n" + string(file) + "\r\n--b"
		return v.do(http.MethodPost, "/verify", strings.NewReader(first+rest), "Content-Type", "multipart/form-data; boundary=b")
	}
	part := func(disposition, content string) string {
		return "\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\n" + content + "\r\n--b--\r\n"
	}
	send("--\r\n").is(200)
	send(part("name=file2; filename=forged.pdf", "forged")).refused(400, "invalid_parameter")
	send(part(`name=file; filename=""`, "")).refused(400, "invalid_parameter")
	assert.Less(t, len(send(part("name=file; filename="+strings.Repeat("n", 100_000), "x")).is(404).body), 50_000)
}

func aRetypedAddressIsForgiven(t testing.TB, w *world) {
	result, v := w.client(t).issued(plain), w.visitor(t)
	id := result.ID
	for _, path := range []string{
		"/VERIFY/" + strings.ToUpper(id), "/verify/" + id + "/", "/verify/" + id + ".", "/Verify/" + id + "/.%20", "/verify/" + id + ").",
		"/verify/" + strings.NewReplacer("0", "O", "1", "l").Replace(id), "/verify/" + id[:16] + "-" + id[16:], "/Verify/?id=" + id,
	} {
		r := v.get(path)
		if r.status == http.StatusFound {
			r = v.get(r.header.Get("Location"))
		}
		r.is(200).shows(result.SHA256, `action="/verify?id=`+id+`"`)
	}
	for _, path := range []string{"/verify/", "/VERIFY", "/verify."} {
		assert.Equal(t, "/verify", v.get(path).is(302).header.Get("Location"))
	}
}

func aBrowserSeesNoJSON(t testing.TB, w *world) {
	c, v := w.client(t), w.visitor(t)
	result := c.issued(plain)
	link := strings.TrimPrefix(decode[wire.Link](c.do(http.MethodPost, wire.PathEvidence+"/"+result.ID+"/links", nil).is(201)).URL, w.url)
	c.erase(result.ID).is(204)
	for path, want := range map[string]struct {
		status int
		text   string
	}{
		"/verfy/" + result.ID: {404, "no page at this address"}, "/download/": {404, "no page at this address"},
		"/problems/none": {404, "no such kind"}, result.URL: {401, "no token"}, wire.PathToken: {405, "takes POST"},
	} {
		v.get(path, asPage...).is(want.status).isPage().shows(want.text)
	}
	v.get(link+"x", asPage...).is(404).isPage().shows("This link does not work").hides("<form", "Check", "was checked")
	v.get(link, asPage...).is(410).isPage().shows("has been erased").hides("<form", "Check", "was checked")
	v.get(link).refused(410, "erased")

	// What some HTTP libraries accept by default.
	careless := []string{"Accept", "text/html, image/gif, */*; q=.2"}
	c.get(result.URL, careless...).refused(410, "erased")
	v.issue("k", plain, careless...).refused(401, "invalid_token")
}

func thePageSpeaksTheReadersLanguage(t testing.TB, w *world) {
	v := w.visitor(t)
	v.get("/verify", "Accept-Language", "sv, de;q=0.8").shows(`lang="de" dir="ltr"`, "Versiegeltes PDF", `action="/verify"`)
	v.get("/verify/x?lang=ar", "Accept-Language", "de").shows(`lang="ar" dir="rtl"`, `action="/verify?id=x&amp;lang=ar"`, `href="/verify?lang=ar"`)
	v.upload("/verify?lang=fr", "file", nil).is(404).shows("Ce fichier est vide")
	v.get("/download/x", "Accept", "text/html", "Accept-Language", "es").is(404).shows("Este enlace no funciona")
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
	c.get("/", asPage...).shows(`href="/seals/verify"`, `href="/seals/docs"`)
	c.get("/docs").shows(public+"/oauth/token", `href="/seals/problems/rate-limit"`).hides(`href="/problems`, `href="/openapi`)
	c.get("/openapi.json").shows(`"url": "`+public+`"`, `"tokenUrl": "`+public+`/oauth/token"`)
	assert.Equal(t, public+"/oauth/token", decode[wire.ServerMetadata](c.get(wire.PathMetadata)).TokenEndpoint)
	assert.Equal(t, public+"/problems/not-found", c.get("/none").refused(404, "not_found").Type)
	assert.Regexp(t, "^/seals/api/v1/evidence/", c.issue("k", plain).header.Get("Location"))
}
