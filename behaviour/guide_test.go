package behaviour

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
)

func TestADeveloperArrives(t *testing.T) {
	in(t, []setup{embedded}, nil, theRootLeadsToTheAPIAndTheCheck, theReferenceShowsTheWholeDescription, theFirstCallWorks, eachProblemHasItsPage)
}

func theRootLeadsToTheAPIAndTheCheck(t testing.TB, w *world) {
	v := w.visitor(t)
	v.get("/", asPage...).is(200).shows(`href="/verify"`, `href="/docs"`)
	v.get("/").is(200).shows(w.url+"/verify", w.url+"/docs", w.url+"/openapi.json", w.url+wire.PathToken).hides("<")
}

func theReferenceShowsTheWholeDescription(t testing.TB, w *world) {
	v := w.visitor(t)
	reference := v.get("/docs").is(200)
	page := string(reference.body)
	d, err := described()
	require.NoError(t, err)
	section := func(start string) *reply {
		_, rest, found := strings.Cut(page, start)
		require.True(t, found, start)
		text, _, _ := strings.Cut(rest, "</article>")
		return &reply{t: t, body: []byte(text)}
	}
	for path, operations := range d.Paths {
		for method, operation := range operations {
			shown := section("<h3><code>" + strings.ToUpper(method) + " " + path + "</code>")
			for status := range operation.Responses {
				shown.shows(">" + status)
			}
		}
	}
	section(`id="issueEvidence"`).shows("scope <code>issue<", "Idempotency-Key", "in the header, required", `href="#Document"`, `href="#Answer"`,
		`href="/problems/idempotency-conflict"`)
	section(`id="listEvidence"`).shows("scope <code>read<", "<code>tag<", "up to 500")
	section(`id="evidenceEnded"`).shows("webhook-signature", `href="#Event"`)
	section(`id="Document"`).shows("<code>title<", "<code>facts[].label<", "<code>output.max_bytes<", "not_applicable")
	reference.hides("<script", "src=")

	followed := map[string]bool{}
	for _, link := range submatches(regexp.MustCompile(`<a [^>]*href="([^"]*)"`), page) {
		if anchor, inPage := strings.CutPrefix(link, "#"); inPage {
			reference.shows(`id="` + anchor + `"`)
		} else if !followed[link] {
			followed[link] = true
			v.get(link).is(200)
		}
	}
}

func theFirstCallWorks(t testing.TB, w *world) {
	testenv.Program(t, "curl")
	testenv.Program(t, "jq")
	c := w.client(t)
	script := submatches(regexp.MustCompile(`(?s)<pre id="first-call">(.*?)</pre>`), string(c.get("/docs").body))
	require.Len(t, script, 1)
	program := exec.Command(testenv.Program(t, "bash"), "-eu", "-c", html.UnescapeString(script[0]))
	program.Dir, program.Env = t.TempDir(), c.environment()
	output, err := program.CombinedOutput()
	require.NoError(t, err, "%s", output)
	file, err := os.ReadFile(filepath.Join(program.Dir, "evidence.pdf"))
	require.NoError(t, err)
	assert.Equal(t, c.list("").Items[0].SHA256, sha256Hex(file))
}

func eachProblemHasItsPage(t testing.TB, w *world) {
	v := w.visitor(t)
	for _, kind := range wire.Kinds {
		text, page := v.get("/problems/"+kind.Name).is(200), v.get("/problems/"+kind.Name, asPage...).is(200).isPage()
		assert.Contains(t, text.header.Get("Content-Type"), "text/plain")
		page.body = []byte(html.UnescapeString(string(page.body)))
		for _, cause := range kind.Causes {
			text.shows(cause.Why, cause.Remedy)
			page.shows(cause.Why, cause.Remedy)
		}
	}
	unknown := v.get("/api/v2/usage").refused(404, "not_found")
	assert.Equal(t, "There is no such route. /docs and /openapi.json list them.", unknown.Detail)
	v.get(unknown.Type).shows("Cause: There is no such route")
}
